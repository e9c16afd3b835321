//! Parses descriptions of outputs, and makes small changes to a right output that leave it well
//! formed. `judge audit` tries them on the checker, which may be too lenient if it accepts one.
//!
//! A *scope* is the whole file, a `repeat` or an array. It has a *row* for each repetition, and its
//! rows under one outer row are a *run*. The type `Input` holds an output's values too.

use crate::language::data::Input;
use crate::language::error::SpecError;
use crate::language::expr::Expr;
use crate::language::model::{ROOT, ScopeId, VarId};
use crate::language::output::{Output, OutputModel};
use crate::spec::Spec;
use crate::{edit, print, structures};

/// Parses the description of an output, which may use the names of `input`.
pub fn parse_output(input: Option<&Spec>, text: &str) -> Result<OutputModel, SpecError> {
    let input = input.map(|spec| spec.model().clone());
    OutputModel::parse(input, text, structures::SYNTAX)
}

/// One change to the values of one name.
pub struct OutputChange {
    pub name: String,
    pub kind: ChangeKind,
    /// The output with that change. `None` if each way to make it breaks the description.
    pub text: Option<Vec<u8>>,
}

/// What is done to a name's values. A change to rows also moves the other names in those rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    /// The value of a name that does not repeat is changed.
    Changed,
    FirstChanged,
    MiddleChanged,
    LastChanged,
    /// The middle row is dropped, and the count lowered to match.
    RowDropped,
    RowRepeated,
    RowsSwapped,
    Reversed,
}

/// The changes to `output`, which is right for `input`. There are none if either cannot be read.
pub fn output_changes(model: &OutputModel, input: &[u8], output: &[u8]) -> Vec<OutputChange> {
    let Ok(input) = model.read_input(input) else {
        return Vec::new();
    };
    let Ok(right) = model.read_answer(&input, output) else {
        return Vec::new();
    };
    let (layout, mut changes) = (right.model, Vec::new());
    let unchanged = print::print(layout, &right.values);
    let is_value = |&var: &VarId| {
        !layout.vars[var].hidden && !layout.decides_layout(var) && layout.case_of(var).is_none()
    };
    let mut reordered = Vec::new();
    for var in right.names.clone().filter(is_value) {
        let mut ways = value_changes(&right, var);
        let scope = layout.vars[var].scope;
        if !reordered.contains(&scope) {
            reordered.push(scope);
            ways.extend(row_changes(&right, scope));
        }
        for (kind, variants) in ways {
            let texts = variants.iter().map(|values| print::print(layout, values));
            let texts = Vec::from_iter(texts.filter(|text| *text != unchanged));
            let is_well_formed = |text: &&Vec<u8>| model.read_output(&input, &right, text).is_ok();
            changes.extend((!texts.is_empty()).then(|| OutputChange {
                name: layout.vars[var].name.clone(),
                kind,
                text: texts.iter().find(is_well_formed).cloned(),
            }));
        }
    }
    changes
}

/// The row of the parent that has the longest run of `scope`, and that run.
fn longest_run(right: &Output, scope: ScopeId) -> (usize, Vec<usize>) {
    let parents = 0..right.values.rows(right.model.parent(scope));
    let parent = parents.max_by_key(|&row| right.values.run(scope, row).len());
    let parent = parent.unwrap_or(0);
    (parent, right.values.run(scope, parent).collect())
}

/// Each place at which `var` can be changed, with the ways to change it there.
fn value_changes(right: &Output, var: VarId) -> Vec<(ChangeKind, Vec<Input>)> {
    let (scope, column) = (right.model.vars[var].scope, &right.values.columns[var]);
    let mut rows = longest_run(right, scope).1;
    rows.retain(|&row| column.get(row).is_some());
    let repeats = scope != ROOT && !right.model.scopes[scope].optional;
    let places = match rows[..] {
        [] => Vec::new(),
        [only] if !repeats => vec![(ChangeKind::Changed, only)],
        [only] => vec![(ChangeKind::FirstChanged, only)],
        [first, ref inner @ .., last] => {
            let middle = inner.get(inner.len() / 2);
            let mut places = vec![
                (ChangeKind::FirstChanged, first),
                (ChangeKind::LastChanged, last),
            ];
            places.extend(middle.map(|&row| (ChangeKind::MiddleChanged, row)));
            places
        }
    };
    let variants = |(kind, row)| match column.text(row) {
        Some(text) => (kind, other_texts(right, var, row, text)),
        None => (kind, other_numbers(right, var, row)),
    };
    places.into_iter().map(variants).collect()
}

/// Copies of the output with one number changed. A real takes large steps, to exceed any tolerance.
fn other_numbers(right: &Output, var: VarId, row: usize) -> Vec<Input> {
    let value = right.values.columns[var].get(row).unwrap_or(0);
    let (unit, half) = (10i128.pow(right.model.decimals(var)), value / 2);
    let steps = match unit {
        1 => [1, -1, 2, -2, -half],
        _ => [
            unit + half.abs(),
            -unit - half.abs(),
            -half,
            half / 2,
            unit / 2,
        ],
    };
    let set = |step| {
        let mut values = right.values.clone();
        values.columns[var].set(row, value.saturating_add(step));
        values.columns[var].places.clear();
        values
    };
    steps.map(set).into()
}

/// Copies of the output with the middle letter of a string replaced, or swapped with another.
fn other_texts(right: &Output, var: VarId, row: usize, text: &[u8]) -> Vec<Input> {
    const LETTERS_TRIED: usize = 4;
    let middle = text.len() / 2;
    let Some(&old) = text.get(middle) else {
        return Vec::new();
    };
    let edited = |edit: &dyn Fn(&mut [u8])| {
        let mut values = right.values.clone();
        edit(values.columns[var].text_mut(row));
        values
    };
    let letters = (b'!'..=b'~').filter(|&it| it != old && right.model.may_hold(var, it));
    let replaced = letters
        .take(LETTERS_TRIED)
        .map(|new| edited(&|text| text[middle] = new));
    let other = text.iter().position(|&it| it != old);
    let swapped = other.map(|other| edited(&|text| text.swap(middle, other)));
    replaced.chain(swapped).collect()
}

/// Each change to the order or the number of the rows of `scope`, with the ways to make it.
fn row_changes(right: &Output, scope: ScopeId) -> Vec<(ChangeKind, Vec<Input>)> {
    let (parent, rows) = longest_run(right, scope);
    if scope == ROOT || right.model.scopes[scope].optional || rows.is_empty() {
        return Vec::new();
    }
    let count = own_count(right, scope);
    let edited = |edit: &dyn Fn(&mut Vec<usize>)| {
        let (mut order, mut values) = (rows.clone(), right.values.clone());
        edit(&mut order);
        edit::reorder(right.model, &mut values, scope, parent, &order);
        if let Some(count) = count {
            let added = order.len() as i128 - rows.len() as i128;
            values.columns[count].update(parent..parent + 1, |old| old + added);
        }
        values
    };
    let (middle, last) = (rows.len() / 2, rows.len() - 1);
    let swaps = [(middle, last / 2), (middle, 0), (0, last)];
    let swapped = swaps.map(|(a, b)| edited(&|order| order.swap(a, b)));
    let mut changes = vec![
        (ChangeKind::RowsSwapped, swapped.into()),
        (ChangeKind::Reversed, vec![edited(&|order| order.reverse())]),
    ];
    if count.is_some() {
        let dropped = edited(&|order| order.retain(|&row| row != rows[middle]));
        let repeated = edited(&|order| order.insert(middle, rows[middle]));
        changes.push((ChangeKind::RowDropped, vec![dropped]));
        changes.push((ChangeKind::RowRepeated, vec![repeated]));
    }
    changes
}

/// The output's name that counts the rows of `scope`, as `k` does in `a[k]` and `a[k+1]`.
fn own_count(right: &Output, scope: ScopeId) -> Option<VarId> {
    let scope = &right.model.scopes[scope];
    let count = match &scope.count {
        Expr::Binary(_, count, _) => &**count,
        count => count,
    };
    match *count {
        Expr::Var(var) if right.model.vars[var].scope == scope.parent => {
            right.names.contains(&var).then_some(var)
        }
        _ => None,
    }
}
