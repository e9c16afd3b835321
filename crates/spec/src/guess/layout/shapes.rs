//! Part of guessing an input's format from sample cases. It lists the *shapes* that the next line
//! could have, such as `n m` or `a[n]`, each with a cost. The cheapest layout is the likeliest.
//!
//! A *count* is an expression for the length of an array or a repeat, such as `n-1`. A cost is
//! roughly the length of the description: a name costs 1, and a count costs more the rarer its kind
//! is in real problems.

use super::{Count, Cursor, Item, Line, Node, VarId};
use crate::guess::statement::Form;

/// The cost of each value or array on a line.
pub const NAME: f32 = 1.0;
/// The cost of a count that is one name, such as `n`.
const PLAIN_COUNT: f32 = 0.3;
/// Added if that name counts something else already, since an unused one is likelier.
const REUSED_COUNT: f32 = 0.15;
/// The cost of a count that is a constant. A few samples often agree on one by chance.
pub const FIXED_COUNT: f32 = 3.5;
/// The cost of a line whose first token, the *tag*, picks one of several forms, as in `1 l r` or
/// `2 x`. The cost of its longest form is added.
const TAGGED: f32 = 2.5;
/// Added for each value that shares a line with an array, and is not its length.
const BESIDE_ARRAY: f32 = 0.5;
/// The cost of a line of any length. It fits anything, and so explains little.
const LOOSE: f32 = 7.0;

/// A wider line is taken for an array, and not for single values.
const MAX_VALUES_A_LINE: usize = 12;
/// The most single values before an array on its line, such as `k` in `k a[k]`.
const MAX_VALUES_BEFORE_ARRAY: usize = 4;
/// With more different first tokens than this, they are taken for values and not for tags.
pub const MAX_FORMS: usize = 10;
/// The same, where all lines are equally wide.
const MAX_EQUAL_FORMS: usize = 3;
/// Counts such as `n+m` and `n*m` are tried only among the first names, up to this many.
const MAX_PAIRED_NAMES: usize = 5;

/// A line of a case, with what was read before it.
pub struct Row<'c, 'a, 'l> {
    pub line: &'l Line<'a>,
    pub cursor: &'c Cursor<'a, 'l>,
    /// The line's position in the repeat around it, from 1.
    pub position: i128,
}

/// One way to read a line. It adds `vars` variables, numbered after those of the layout so far.
pub struct Shape {
    pub node: Node,
    pub vars: usize,
    pub cost: f32,
}

/// The counts that can be made of the `visible` variables, each with its cost. `used` are the
/// variables that count something already.
pub fn counts(visible: &[VarId], used: &[VarId]) -> Vec<(Count, f32)> {
    let mut counts = Vec::new();
    for (rank, &var) in visible.iter().enumerate() {
        let name = || Count::Name(var);
        let int = Count::Int;
        let mut base = PLAIN_COUNT;
        if used.contains(&var) {
            base += REUSED_COUNT;
        }
        let kinds = [
            (name(), 0.0),
            (name().plus(-1), 0.6),
            (int(2).with('*', name()), 1.2),
            (name().plus(1), 1.4),
            (int(2).with('^', name()), 1.8),
            (int(3).with('*', name()), 2.0),
            (int(2).with('*', name()).plus(-1), 2.2),
            (int(2).with('^', name()).plus(-1), 2.4),
            (name().with('*', name()), 2.4),
            (name().with('*', name().plus(-1)).with('/', int(2)), 2.4),
        ];
        counts.extend(kinds.map(|(count, cost)| (count, base + cost)));
        if rank < MAX_PAIRED_NAMES {
            for &other in &visible[..rank] {
                let pairs = ['+', '*'].map(|sign| Count::Name(other).with(sign, name()));
                counts.extend(pairs.map(|count| (count, base + 2.0)));
            }
        }
    }
    counts
}

/// The lengths that the lines of a triangle of `rows` lines can have, each with its cost. For line
/// `i`, they are `i`, `rows+1-i`, `rows-i` and `i+1`.
pub fn triangles(rows: &Count) -> [(Count, f32); 4] {
    let from_end = |more| rows.clone().plus(more).with('-', Count::Position);
    [
        (Count::Position, 1.2),
        (from_end(1), 1.5),
        (from_end(0), 1.8),
        (Count::Position.plus(1), 2.0),
    ]
}

fn is_number(token: &str) -> bool {
    token
        .bytes()
        .all(|it| it.is_ascii_digit() || b"-.".contains(&it))
        && token.ends_with(|it: char| it.is_ascii_digit())
}

/// The likely shapes of lines of which no case has shown one yet.
pub fn unseen(first: VarId) -> impl Iterator<Item = Shape> {
    (1..=MAX_VALUES_BEFORE_ARRAY).map(move |vars| Shape {
        node: Node::Line((first..first + vars).map(Item::Value).collect()),
        vars,
        cost: PLAIN_COUNT + NAME * vars as f32,
    })
}

/// Every shape that fits all of `rows`. `first` is the next free variable, and `lengths` are the
/// counts that an array may have, with their costs.
pub fn shapes(rows: &[Row], first: VarId, lengths: &[(Count, f32)]) -> Vec<Shape> {
    let Some(narrowest) = rows.iter().map(|it| it.line.width).min() else {
        return Vec::new();
    };
    let values = |vars: std::ops::Range<usize>| vars.map(move |it| Item::Value(first + it));
    let line = |items: Vec<Item>, cost: f32| Shape {
        vars: items.len(),
        cost: cost + NAME * items.len() as f32,
        node: Node::Line(items),
    };
    let mut shapes = Vec::new();
    if rows.iter().all(|it| it.line.width == narrowest) {
        if narrowest <= MAX_VALUES_A_LINE {
            shapes.push(line(values(0..narrowest).collect(), 0.0));
        }
        // Forms such as `+ x` and `? k` are equally wide.
        let starts_with = |row: &Row, tags: &[&str]| {
            row.line
                .tokens()
                .next()
                .is_some_and(|it| tags.contains(&it) || !is_number(it))
        };
        let is_tagged = rows.iter().all(|it| starts_with(it, &["1", "2", "3"]))
            && rows.iter().any(|it| starts_with(it, &["2"]));
        if narrowest > 1 && is_tagged && rows.iter().any(|it| it.position > 1) {
            let has_few_forms = |it: &Shape| it.vars <= 1 + MAX_EQUAL_FORMS * (narrowest - 1);
            shapes.extend(tagged(rows, first).filter(has_few_forms));
        }
        if narrowest > MAX_VALUES_A_LINE / 2 {
            let array = Item::Array(first, Count::Int(narrowest as i128));
            shapes.push(line(vec![array], FIXED_COUNT + LOOSE / 2.0));
        }
    } else {
        shapes.extend(tagged(rows, first));
        let are_numbers = rows.iter().all(|it| it.line.tokens().all(is_number));
        let loose = if are_numbers {
            Item::List(first)
        } else {
            Item::Text(first)
        };
        shapes.push(line(vec![loose], LOOSE));
    }
    // An array with `before` single values before it, and `after` (0 or 1) after it.
    for before in 0..=narrowest.min(MAX_VALUES_BEFORE_ARRAY) {
        let own = Vec::from_iter((first..first + before).map(|it| (Count::Name(it), PLAIN_COUNT)));
        for ((length, cost), after) in lengths.iter().chain(&own).flat_map(|it| [(it, 0), (it, 1)])
        {
            let fits = |row: &Row| {
                let value = |var: &VarId| match var.checked_sub(first) {
                    Some(at) => row.line.tokens().nth(at)?.parse().ok(),
                    None => row.cursor.value(*var),
                };
                let length = length.value(row.position, &value);
                let room = row.line.width;
                // An empty array leaves a blank line, and this row is the one after it.
                let is_blank = length == Some(0) && before + after == 0 && row.line.follows_blank;
                let left = room.checked_sub(before + after);
                is_blank || left.is_some_and(|it| length == Some(it as i128))
            };
            if rows.iter().all(fits) && rows.iter().any(|it| it.line.width > before + after) {
                let array = Item::Array(first + before, length.clone());
                let items = values(0..before)
                    .chain([array])
                    .chain(values(before + 1..before + 1 + after));
                let is_own = own.iter().any(|it| it.0 == *length);
                let beside = before + after - usize::from(is_own);
                shapes.push(line(items.collect(), cost + BESIDE_ARRAY * beside as f32));
            }
        }
    }
    shapes
}

/// The shape of a `case` line, if the first token of each row decides how many follow.
fn tagged(rows: &[Row], first: VarId) -> Option<Shape> {
    let mut widths: Vec<(&str, usize)> = Vec::new();
    for row in rows {
        let tag = row.line.tokens().next()?;
        match widths.iter().find(|it| it.0 == tag) {
            Some((_, width)) if *width == row.line.width => {}
            None if widths.len() < MAX_FORMS && (tag.len() == 1 || !is_number(tag)) => {
                widths.push((tag, row.line.width));
            }
            _ => return None,
        }
    }
    // A word that is a value elsewhere is no tag.
    let is_tag =
        |token: &str| !is_number(token) && token.len() > 1 && widths.iter().any(|it| it.0 == token);
    if rows.iter().any(|it| it.line.tokens().skip(1).any(is_tag)) {
        return None;
    }
    widths.sort_unstable();
    let mut forms: Vec<(String, Vec<VarId>)> = Vec::new();
    let mut next = first + 1;
    for (tag, width) in widths {
        if width > MAX_VALUES_A_LINE {
            return None;
        }
        forms.push((tag.to_owned(), (next..next + width - 1).collect()));
        next += width - 1;
    }
    let widest = forms.iter().map(|it| it.1.len()).max()?;
    Some(Shape {
        cost: TAGGED + NAME * widest as f32,
        vars: next - first,
        node: Node::Tagged(first, forms),
    })
}

/// The statement's `forms` that could describe `rows`: their tags are numbers if the rows start
/// with numbers, and words otherwise.
pub fn stated_forms<'f>(rows: &[Row], forms: &'f [Form]) -> Vec<&'f Form> {
    let tag = rows.first().and_then(|it| it.line.tokens().next());
    let is_like = |form: &&Form| tag.is_some_and(|tag| is_number(tag) == is_number(&form.tag));
    let is_seen = |form: &Form| {
        rows.iter()
            .any(|it| it.line.tokens().next() == Some(&form.tag))
    };
    // A word that the statement quotes with no values after it may be anything, such as an answer.
    // It counts only if some row starts with it.
    let is_form = |form: &&Form| !form.names.is_empty() || is_number(&form.tag) || is_seen(form);
    forms
        .iter()
        .filter(is_like)
        .filter(is_form)
        .take(MAX_FORMS)
        .collect()
}
