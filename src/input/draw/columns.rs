//! Plans the values of a whole run ahead, where they depend on one another.

use super::graphs::Blueprint;
use super::sampler::Order;
use super::{Drawer, Plan};
use crate::input::language::expr::{Cmp, Expr};
use crate::input::language::model::{Demand, Graph, KeyPart, ScopeId, VarId};
use crate::input::solve::interval::Interval;
use crate::input::solve::{Solver, Stuck, implied};

/// The keys of a `distinct` tuple that nearly fills its range, in the order to try them.
#[derive(Default)]
pub struct Cells {
    pub vars: Vec<(VarId, Interval)>,
    pub unused: Vec<usize>,
}

impl Drawer {
    /// Plans each name that needs it. Says whether the plans are sure to be valid as they are.
    pub(super) fn plan_run(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<bool, Stuck> {
        let model = solver.model;
        let mut valid = solver.system.scopes[scope].plain;
        if let Some(graph) = model.graphs.iter().find(|graph| graph.scope == scope) {
            valid &= self.plan_graph(solver, graph, length)?;
        } else {
            self.plan_cells(solver, scope, length);
        }
        for &var in &model.scopes[scope].vars {
            let domain = solver.domains[var];
            let is_value =
                !solver.system.sizes[var] && !model.is_text(var) && model.vars[var].guard.is_none();
            if is_value && domain.is_bounded() && matches!(self.plans[var], Plan::None) {
                self.plans[var] = self.plan_column(solver, var, length);
                valid &= !solver.system.demands(Demand::Distinct, var)
                    || domain.size() >= length as i128;
            }
        }
        Ok(valid)
    }

    fn plan_column(&mut self, solver: &Solver, var: VarId, length: usize) -> Plan {
        let (mut style, mut domain) = (self.styles[var], solver.domains[var]);
        let distinct =
            solver.system.demands(Demand::Distinct, var) && domain.size() >= length as i128;
        let sorted = solver.system.demands(Demand::Sorted, var);
        if !distinct && !sorted && style.order == Order::Free {
            return Plan::None;
        }
        if distinct {
            // Sorted values with repeats become distinct when each is raised by its position.
            domain.hi -= length as i128 - 1;
        }
        let decimals = solver.model.decimals(var);
        let mut values: Vec<i128> = (0..length)
            .map(|_| self.sampler.value(&style, domain, decimals, &mut self.rng))
            .collect();
        style.arrange(&mut values, &mut self.rng);
        if distinct || sorted {
            values.sort_unstable();
        }
        if distinct {
            values
                .iter_mut()
                .zip(0..)
                .for_each(|(value, position)| *value += position);
        }
        if sorted || !distinct {
            return Plan::Loose(values);
        }
        match style.order {
            Order::Ascending | Order::Equal => {}
            Order::Outlier => values.swap(self.rng.below(length), self.rng.below(length)),
            Order::Periodic => values.rotate_left(self.rng.below(length)),
            Order::Descending => values.reverse(),
            Order::Free | Order::Peak | Order::Palindrome => {
                self.rng.shuffle(&mut values);
                style.order = if style.order == Order::Peak {
                    Order::Peak
                } else {
                    Order::Free
                };
                style.arrange(&mut values, &mut self.rng);
            }
        }
        Plan::Exchangeable(values)
    }

    /// Says whether the edges are sure to suit the domains of their ends.
    fn plan_graph(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        edges: usize,
    ) -> Result<bool, Stuck> {
        let model = solver.model;
        let nodes = solver.range(&graph.nodes).value().ok_or(Stuck::DeadEnd)?;
        let trouble = self.trouble(solver, model.parent(graph.scope));
        let mut traits = graph.traits;
        if trouble % 3 == 2 && !(traits.tree || traits.connected || traits.acyclic) {
            // The constraints may want some other kind of graph; find its edges one by one.
            return Ok(false);
        }
        let relation = implied::end_relation(model, graph);
        traits.simple |= implied::has_distinct_ends(model, graph);
        let listed = graph.ends.iter().any(|&end| {
            [Demand::Distinct, Demand::Sorted]
                .iter()
                .any(|&demand| solver.system.demands(demand, end))
        });
        let by_position = !solver.system.scopes[graph.scope].positional.is_empty();
        traits.directed |=
            traits.tree && listed && relation.is_none_or(|relation| relation == Cmp::Ne);
        let tidy = trouble % 3 == 1 || by_position || (listed && !traits.directed);
        let blueprint = Blueprint {
            nodes: nodes.min(1 << 62) as usize,
            edges,
            traits,
            relation,
            tidy,
        };
        let Some(mut built) = blueprint.build(self.recipe.strategy, &mut self.rng) else {
            solver.blame(&graph.span);
            return Err(Stuck::DeadEnd);
        };
        if relation.is_none()
            && !graph.traits.directed
            && solver.system.demands(Demand::Distinct, graph.ends[0])
        {
            built.iter_mut().for_each(|edge| edge.reverse());
        }
        for (side, &end) in graph.ends.iter().enumerate() {
            self.plans[end] = Plan::Rigid(
                built
                    .iter()
                    .map(|edge| graph.first + edge[side] as i128)
                    .collect(),
            );
        }
        let all = Interval::new(graph.first, graph.first + nodes - 1);
        Ok(!listed && graph.ends.iter().all(|&end| solver.domains[end] == all))
    }

    fn plan_cells(&mut self, solver: &Solver, scope: ScopeId, length: usize) {
        let model = solver.model;
        let own = |part: &KeyPart| match *part {
            KeyPart::Number(Expr::Var(var))
                if model.vars[var].scope == scope && model.vars[var].guard.is_none() =>
            {
                Some((var, solver.domains[var]))
            }
            _ => None,
        };
        let tuples = model.listings.iter().filter(|listing| {
            listing.scope == scope && listing.demand == Demand::Distinct && listing.key.len() > 1
        });
        for vars in
            tuples.filter_map(|listing| listing.key.iter().map(own).collect::<Option<Vec<_>>>())
        {
            let cells = vars.iter().fold(1i128, |cells, (_, domain)| {
                cells.saturating_mul(domain.size())
            });
            if cells <= 4 * length as i128 {
                let mut unused: Vec<usize> = (0..cells as usize).collect();
                self.rng.shuffle(&mut unused);
                vars.iter()
                    .for_each(|&(var, _)| self.plans[var] = Plan::Rigid(vec![0; length]));
                self.scopes[scope].cells = Cells { vars, unused };
                return;
            }
        }
    }

    /// Plans the next unused cell for the row at `position`.
    pub(super) fn take_cell(&mut self, scope: ScopeId, position: usize) {
        let cells = &mut self.scopes[scope].cells;
        let Some(cell) = cells.unused.pop() else {
            return;
        };
        let mut cell = cell as i128;
        for &(var, domain) in &cells.vars {
            if let Plan::Rigid(values) = &mut self.plans[var] {
                values[position] = domain.lo + cell % domain.size();
            }
            cell /= domain.size();
        }
    }

    /// Goes through the values of a distinct name that has used up much of its range.
    pub(super) fn take_leftover(&mut self, solver: &mut Solver, var: VarId) -> bool {
        let domain = solver.domains[var];
        let alone = solver.system.completes[var]
            .iter()
            .any(|&listing| solver.system.listings[listing].key.len() == 1);
        if !alone || domain.size() > 4 * solver.input.columns[var].rows() as i128 {
            return false;
        }
        let leftovers = &mut self.leftovers[var];
        (0..2).any(|_| {
            if leftovers.is_empty() {
                leftovers.extend(domain.lo..=domain.hi);
                self.rng.shuffle(leftovers);
            }
            std::iter::from_fn(|| leftovers.pop())
                .any(|value| solver.try_number(var, value).is_ok())
        })
    }

    /// Stores a run whose rows need no checks.
    pub(super) fn fill_columns(
        &mut self,
        solver: &mut Solver,
        scope: ScopeId,
        length: usize,
    ) -> Result<(), Stuck> {
        for &var in &solver.model.scopes[scope].vars {
            let (domain, decimals) = (solver.bounded(var)?, solver.model.decimals(var));
            let column = &mut solver.input.columns[var];
            match std::mem::replace(&mut self.plans[var], Plan::None) {
                Plan::Loose(values) | Plan::Exchangeable(values) | Plan::Rigid(values) => {
                    values.into_iter().for_each(|value| column.push(value));
                }
                Plan::None => (0..length).for_each(|_| {
                    column.push(self.sampler.value(
                        &self.styles[var],
                        domain,
                        decimals,
                        &mut self.rng,
                    ))
                }),
            }
        }
        Ok(())
    }
}
