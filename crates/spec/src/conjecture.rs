//! Lists constraints that a problem's statement often makes and its description (the input's format
//! and constraints) often leaves out, such as `distinct a`. A search tries them to explain why a
//! validator rejects inputs. A *column* is a name in an array or a repeat.

use crate::language::model::{ROOT, ScopeId, VarId};
use crate::letters;
use crate::roles::Role;
use crate::spec::Spec;
use crate::structures::graph::Graph;

/// Rules about one letter, such as a maze's one `S`, are tried only for alphabets up to this size.
const MOST_SPECIAL_LETTERS: usize = 8;

// In these templates, `$` stands for a name and `@` for the one after it.
const OF_A_NUMBER: [&str; 4] = ["$ != 0", "$ % 2 = 0", "$ % 2 = 1", "prime $"];
const OF_A_COLUMN: [&str; 5] = [
    "$ != index($)",
    "distinct $",
    "sorted $",
    "sorted -$",
    "permutation $",
];
const OF_A_PAIR: [&str; 4] = ["$ != @", "($, @) != (0, 0)", "$ <= @", "@ <= $"];
const OF_TWO_COLUMNS: [&str; 12] = [
    "distinct ($, @)",
    "distinct {$, @}",
    "sorted ($, @)",
    "disjoint ($, @) touching",
    "disjoint ($, @)",
    "polygon ($, @)",
    "polygon ($, @) anticlockwise",
    "polygon ($, @) clockwise",
    "noncollinear ($, @)",
    "convex ($, @) either",
    "convex ($, @)",
    "convex ($, @) clockwise",
];
const OF_EDGE_ENDS: [&str; 5] = [
    "simple $ @",
    "connected $ @",
    "acyclic $ @",
    "bipartite $ @",
    "reaches(1, all) $ @",
];

impl Spec {
    /// Candidate constraints on this description's names, each before the stronger ones that imply
    /// it. Some are not even well formed for the description, and [`Spec::narrowed`] refuses those.
    pub fn conjectures(&self) -> Vec<String> {
        let model = self.model();
        let mut all = Vec::new();
        for graph in model.all::<Graph>() {
            all.extend(self.filled(&OF_EDGE_ENDS, graph.ends));
            if let Some(&nodes) = model.vars_in(&graph.nodes).first() {
                all.push(format!("reaches(1, {})", model.vars[nodes].name));
            }
        }
        for scope in 0..model.scopes.len() {
            let mut vars = model.scopes[scope].vars.clone();
            vars.retain(|&var| !model.vars[var].hidden && self.roles.of(var) != Role::Tag);
            let (texts, numbers): (Vec<_>, Vec<_>) =
                vars.iter().partition(|&&it| model.is_text(it));
            if scope != ROOT && vars.len() > 2 {
                let names = Vec::from_iter(vars.iter().map(|&var| &*model.vars[var].name));
                all.push(format!("distinct ({})", names.join(", ")));
            }
            all.extend(self.of_numbers(scope, &numbers));
            all.extend(texts.into_iter().flat_map(|var| self.of_text(scope, var)));
        }
        all
    }

    fn of_numbers(&self, scope: ScopeId, numbers: &[VarId]) -> Vec<String> {
        let model = self.model();
        let mut all = Vec::new();
        for pair in numbers.array_windows() {
            all.extend(self.filled(&OF_A_PAIR, *pair));
            if scope != ROOT {
                for &other in numbers.iter().filter(|it| !pair.contains(it)) {
                    let by = format!("disjoint ($, @) by {}", model.vars[other].name);
                    all.extend(self.filled(&[&by], *pair));
                }
                all.extend(self.filled(&OF_TWO_COLUMNS, *pair));
            }
        }
        for &var in numbers {
            all.extend(self.filled(&OF_A_NUMBER, [var; 2]));
            if scope != ROOT {
                all.extend(self.filled(&OF_A_COLUMN, [var; 2]));
            }
            // A name two scopes deep may be a square matrix, whose side is the inner count.
            if let Some(&side) = model.vars_in(&model.scopes[scope].count).first()
                && model.parent(scope) != ROOT
            {
                let forms = [
                    "for i in 1..@: $[i][i] = 0",
                    "for i, j in 1..@: $[i][j] = $[j][i]",
                ];
                all.extend(self.filled(&forms, [var, side]));
            }
        }
        all
    }

    fn of_text(&self, scope: ScopeId, var: VarId) -> Vec<String> {
        let (name, alphabet) = (&self.model().vars[var].name, letters::of(self.model(), var));
        let mut all = vec![format!("distinct {name}"), format!("balanced {name}")];
        let is_special = |it: &char| {
            alphabet.len() <= MOST_SPECIAL_LETTERS && it.is_ascii_graphic() && !"\\\"".contains(*it)
        };
        for letter in alphabet.iter().map(|&it| char::from(it)).filter(is_special) {
            let count = format!("sum count({name}, \"{letter}\")");
            all.extend([format!("{count} >= 1"), format!("{count} = 1")]);
            all.extend((scope != ROOT).then(|| format!("connected({name}, \"{letter}\")")));
        }
        all
    }

    /// The templates `forms`, with the names of `vars` in place of `$` and `@`.
    fn filled(&self, forms: &[&str], vars: [VarId; 2]) -> Vec<String> {
        let [first, second] = vars.map(|var| &self.model().vars[var].name);
        let fill = |form: &&str| form.replace('$', first).replace('@', second);
        forms.iter().map(fill).collect()
    }
}
