//! Lists the names that the input section of a statement introduces, in order.
//!
//! In any language, that is the order of the input. So no phrase is read here. The search for the
//! layout gives these names to the values of the cases, and each [`Mention`] has the evidence that
//! tells where it fits: subscripts, bounds, and the counts that stand before it.

use super::math::{Chain, Formula, chains, formula, formula_of};
use super::{Form, Name, Sentence, StatementPart, Token, block};
use crate::guess::clause::fixed_index;

/// What it costs a layout to leave out a name that has bounds or is shown as a list.
pub const CERTAIN: f32 = 2.5;
/// The same for a name that has neither, and for one that only explains another.
const LIKELY: f32 = 0.6;
pub const UNLIKELY: f32 = 0.0;
/// Later names are ignored, since no layout has that many values.
const MAX_USES: usize = 400;
/// A word such as "string" tells the type of a name up to this many tokens after it.
const REACH: usize = 4;

const STRINGS: &str = "string strings word words chaîne строка строку 字符串";
/// A sentence with one of these words speaks of values that it does not introduce.
const REMARKS: &str = "guaranteed sum assume note constraint";
const TESTS: &str = "tests cases testcases scenarios datasets sets наборов тестов";

/// How a name is written where it is introduced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Single,
    /// As in `a_i`.
    Indexed,
    /// As in `a_1, …, a_n`.
    Listed,
}

/// A name, where the statement introduces it.
#[derive(Clone, Debug)]
pub struct Mention {
    pub name: Name,
    pub sentence: usize,
    pub shown: Shown,
    /// The formulas that may tell how many values it has, the likeliest first.
    pub counts: Vec<Formula>,
    /// Its constant bounds.
    pub range: [Option<i128>; 2],
    /// What it costs a layout to leave it out.
    pub weight: f32,
    /// Whether at most one word parts it from the name before, so that they likely share a line.
    pub is_joined: bool,
    pub is_string: bool,
    pub counts_tests: bool,
    pub first_index: Option<i128>,
}

/// A formula in the prose of the input section, which may be a count.
#[derive(Debug, PartialEq)]
pub struct ShownCount {
    pub formula: Formula,
    /// Whether the word "lines" follows it.
    pub counts_lines: bool,
}

/// One place at which the input section has a name.
#[derive(Clone)]
struct Use {
    mention: Mention,
    /// Its first token in the sentence, and the one after its last.
    start: usize,
    end: usize,
    is_in_chain: bool,
    /// Whether it stands after a dash or after bounds, where a sentence says what values mean.
    is_explaining: bool,
}

fn is_same(a: &Name, b: &Name) -> bool {
    a.stem == b.stem && fixed_index(&a.index) == fixed_index(&b.index)
}

pub fn mentions(sentences: &[Sentence]) -> Vec<Mention> {
    let chains = Vec::from_iter(sentences.iter().map(|it| chains(&it.tokens)));
    let mut uses = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        // The names of a kind of query are not in the order of the input.
        if sentence.section == StatementPart::Input && sentence.shown_form().is_none() {
            add_uses(index, sentence, &chains[index], &mut uses);
        }
    }
    uses.truncate(MAX_USES);
    // Beside `a_1`, `a_2` and `a_3`, the name `a_i` is only a way to speak of all three.
    let all = uses.clone();
    uses.retain(|one| {
        let is_member = |it: &&Use| {
            it.mention.name.stem == one.mention.name.stem
                && it.mention.sentence == one.mention.sentence
                && !it.is_in_chain
        };
        let members = || all.iter().filter(is_member).map(|it| &it.mention);
        let is_numbered = |it: &&Mention| fixed_index(&it.name.index).parse::<u8>().is_ok();
        one.mention.name.index.is_empty()
            || !fixed_index(&one.mention.name.index).is_empty()
            || members().any(|it| it.shown == Shown::Listed)
            || members().filter(is_numbered).count() < 2
    });
    let mut chosen = introduced_with_bounds(sentences, &uses, &chains);
    for one in &uses {
        let name = &one.mention.name;
        // The list `a_1, …, a_n` is often called `A` as a whole.
        let is_its_list = |it: &Use| {
            let stem = &it.mention.name.stem;
            it.mention.shown == Shown::Listed
                && *stem != name.stem
                && *stem == name.stem.to_lowercase()
        };
        let is_whole = name.index.is_empty() && uses.iter().any(is_its_list);
        if is_whole || chosen.iter().any(|it| is_same(&it.mention.name, name)) {
            continue;
        }
        let own = uses.iter().filter(|it| is_same(&it.mention.name, name));
        // The best use shows the name as a list, and stands in the prose.
        let rank = |it: &&Use| {
            (
                match it.mention.shown {
                    Shown::Single => true,
                    Shown::Indexed => it.is_in_chain || it.is_explaining,
                    Shown::Listed => false,
                },
                it.is_in_chain,
                it.mention.shown != Shown::Listed,
                it.is_explaining,
            )
        };
        let mut best = own.min_by_key(rank).unwrap_or(one).clone();
        let mut bounding = chains.iter().flatten();
        let bounds = bounding.rfind(|chain| chain.subjects().any(|it| is_same(it, name)));
        best.mention.weight = match (bounds, best.is_explaining || best.is_in_chain) {
            (Some(_), false) => CERTAIN,
            _ if best.mention.shown == Shown::Listed => CERTAIN,
            (None, false) => LIKELY,
            (_, true) => UNLIKELY,
        };
        chosen.push(best);
    }
    chosen.sort_by_key(|it| (it.mention.sentence, it.start));
    let mut mentions = Vec::<Mention>::new();
    for (at, one) in chosen.iter().enumerate() {
        let previous = at.checked_sub(1).map(|at| &chosen[at]);
        let mut mention = one.mention.clone();
        let between = tokens_between(sentences, &chains, previous, one);
        let words = between.iter().filter(|it| matches!(it, Token::Word(_)));
        mention.is_joined = words.count() <= 1
            && previous.is_some_and(|it| it.mention.sentence == mention.sentence);
        match mentions.last() {
            Some(last) if mention.is_joined => mention.counts.extend(last.counts.clone()),
            _ => mention
                .counts
                .extend(formulas(&between).into_iter().rev().map(|it| it.0)),
        }
        let own = &sentences[mention.sentence];
        // Some call their tests queries, and then give each several lines.
        let has_lines = |it: &Sentence| {
            it.has_phrase("line of each query") || it.has_phrase("line of the query")
        };
        mention.counts_tests =
            at == 0 && (own.has(TESTS) || own.has("queries") && sentences.iter().any(has_lines));
        mentions.push(mention);
    }
    mentions
}

/// For each name that a sentence bounds, the use that introduces it there. A name that is bounded
/// anew in a later sentence is introduced twice, like the `u` of the edges and of the queries.
fn introduced_with_bounds(sentences: &[Sentence], uses: &[Use], chains: &[Vec<Chain>]) -> Vec<Use> {
    let mut chosen = Vec::<Use>::new();
    let numbered = (0..).zip(chains);
    for (sentence, chain) in numbered.flat_map(|(at, own)| own.iter().map(move |it| (at, it))) {
        if uses
            .last()
            .is_none_or(|last| last.mention.sentence < sentence)
        {
            break;
        }
        for name in chain.subjects() {
            let is_alike = |it: &Use| (it.mention.shown == Shown::Single) == name.index.is_empty();
            let own = uses.iter().filter(|it| is_same(&it.mention.name, name));
            let own = Vec::from_iter(own);
            let here = own
                .iter()
                .filter(|it| it.mention.sentence == sentence && it.start < chain.end);
            let rank = |it: &&&Use| {
                (
                    it.is_in_chain,
                    !is_alike(it),
                    it.mention.shown != Shown::Listed,
                )
            };
            let Some(&best) = here.min_by_key(rank) else {
                continue;
            };
            let earlier = chosen.iter().rfind(|it| is_same(&it.mention.name, name));
            let was_named = own
                .iter()
                .any(|it| it.mention.sentence < sentence && !it.is_explaining);
            let is_repeat = earlier.is_some_and(|it| {
                it.mention.sentence == sentence || chain.operands.len() < 3 || best.is_explaining
            });
            // "The first line has n. … The length n satisfies 1 ≤ n ≤ 9."
            let opens_earlier_sentence = own.first().is_some_and(|first| {
                let is_before = |it: &Use| {
                    it.mention.sentence == first.mention.sentence && it.start < first.start
                };
                first.mention.sentence < sentence
                    && is_alike(first)
                    && !uses.iter().any(is_before)
                    && sentences[first.mention.sentence].has("line")
            });
            if is_repeat
                || best.is_in_chain && was_named
                || opens_earlier_sentence && earlier.is_none()
            {
                continue;
            }
            let mut best = best.clone();
            // In "a string of length n", no line need have `n`.
            let before = &sentences[sentence].tokens[..best.start];
            let mut words = before.iter().rev().filter(|it| !it.is('$'));
            let is_length = words.next().is_some_and(|it| it.is_word("length"))
                && words.next().is_some_and(|it| it.is_word("of"))
                && words.any(|it| it.is_word(STRINGS));
            best.mention.weight = match earlier {
                _ if is_length => UNLIKELY,
                _ if best.is_explaining
                    && (chain.operands.len() < 3 || sentences[sentence].has(REMARKS)) =>
                {
                    UNLIKELY
                }
                Some(earlier) if is_alike(earlier) => 2.0 * LIKELY,
                _ if chain.operands.len() < 3 => 2.0 * LIKELY,
                _ => CERTAIN,
            };
            let is_plain = chain
                .operands
                .iter()
                .flatten()
                .any(|it| *it == Formula::Name(name.clone()));
            // Another chain may give an exception, as in `a_i = -1 or 1 ≤ a_i ≤ n`.
            let is_exception =
                |it: &Chain| it.relations == ['='] && it.subjects().any(|it| it.stem == name.stem);
            if is_plain
                && !chains[sentence].iter().any(is_exception)
                && chain.relations.iter().all(|it| "<≤".contains(*it))
            {
                let ends = [chain.operands.first(), chain.operands.last()];
                best.mention.range = ends.map(|end| end?.first()?.constant());
            }
            chosen.push(best);
        }
    }
    chosen
}

/// Adds each use of a name in the sentence with this index.
fn add_uses(index: usize, sentence: &Sentence, chains: &[Chain], uses: &mut Vec<Use>) {
    let tokens = &sentence.tokens;
    let first = uses.len();
    let mut is_explaining = tokens.iter().take(2 * REACH).any(|it| it.is_word(REMARKS));
    let mut at = 0;
    while at < tokens.len() && uses.len() < MAX_USES {
        let start = at;
        at += 1;
        let names = match &tokens[start] {
            Token::Name(name) => vec![name.clone()],
            Token::Quote(text) => block::quoted_names(text),
            token => {
                is_explaining |=
                    token.is('—') && uses.len() > first || token.is_word("characters letters");
                continue;
            }
        };
        let is_in_chain = chains.iter().any(|it| (it.at..it.end).contains(&start));
        let follows_bounds = chains.iter().any(|it| it.end <= start);
        let near = &tokens[start.saturating_sub(REACH)..start];
        for name in names.into_iter().filter(|it| !sentence.is_position(it)) {
            let mut mention = Mention {
                sentence: index,
                shown: Shown::Single,
                counts: Vec::new(),
                range: [None; 2],
                weight: 0.0,
                is_joined: false,
                is_string: near.iter().any(|it| it.is_word(STRINGS)),
                counts_tests: false,
                first_index: None,
                name,
            };
            if let Some(length) = read_list(&tokens[start..], &mut mention) {
                at = start + length;
            } else if fixed_index(&mention.name.index) != mention.name.index {
                mention.shown = Shown::Indexed;
            }
            uses.push(Use {
                mention,
                start,
                end: at,
                is_in_chain,
                is_explaining: is_explaining || follows_bounds,
            });
        }
    }
}

/// If `tokens` start with a list such as `a_1, …, a_n`, makes `mention` that, and returns how many
/// tokens it takes.
fn read_list(tokens: &[Token], mention: &mut Mention) -> Option<usize> {
    /// Enough for three members before the dots and two after them.
    const MAX_TOKENS: usize = 30;
    let stem = &mention.name.stem;
    let is_part = |token: &&Token| match token {
        Token::Name(name) => name.stem == *stem && !name.index.is_empty(),
        Token::Symbol(symbol) => ",…$<≤>≥.".contains(*symbol),
        _ => false,
    };
    let run = Vec::from_iter(tokens.iter().take(MAX_TOKENS).take_while(is_part));
    let dots = run.iter().position(|it| it.is('…'))?;
    let last = run.iter().rposition(|it| it.name().is_some())?;
    let subscript = |name: &Name| formula_of(name.index.rsplit(',').next()?);
    mention.first_index = subscript(&mention.name).and_then(|it| it.constant());
    if let Some((last, first)) = run[last]
        .name()
        .and_then(subscript)
        .zip(mention.first_index)
    {
        mention.counts.push(last.plus(1 - first));
    }
    // In `c_{2,1}, …, c_{2,n}`, the 2 belongs to the name.
    let row = mention.name.index.rsplit_once(',').map_or("", |it| it.0);
    mention.name.index = format!("{},i", fixed_index(row))
        .trim_start_matches(',')
        .to_owned();
    mention.shown = Shown::Listed;
    Some(last.max(dots) + 1)
}

/// The tokens that lead up to `next`, without chains. They start after `previous` or its sentence.
fn tokens_between(
    sentences: &[Sentence],
    chains: &[Vec<Chain>],
    previous: Option<&Use>,
    next: &Use,
) -> Vec<Token> {
    let last = next.mention.sentence;
    let start = match previous {
        Some(it) if it.mention.sentence == last => (last, it.end),
        Some(it) => (it.mention.sentence + 1, 0),
        None => (last, 0),
    };
    let mut between = Vec::new();
    for index in start.0..=last {
        for (at, token) in sentences[index].tokens.iter().enumerate() {
            let is_in_chain = || chains[index].iter().any(|it| (it.at..it.end).contains(&at));
            if (start..(last, next.start)).contains(&(index, at)) && !is_in_chain() {
                between.push(token.clone());
            }
        }
    }
    between
}

/// The different formulas that the input section has outside its chains.
pub fn formulas_in_prose(sentences: &[Sentence]) -> Vec<ShownCount> {
    /// Each is tried as a count at every step of the search.
    const MAX_FORMULAS: usize = 40;
    let mut found = Vec::new();
    for sentence in sentences
        .iter()
        .filter(|it| it.section == StatementPart::Input)
    {
        let mut prose = sentence.tokens.clone();
        for chain in chains(&sentence.tokens).iter().rev() {
            prose.splice(chain.at..chain.end, [Token::Symbol(';')]);
        }
        for (formula, rest) in formulas(&prose) {
            let next = rest.iter().find(|it| !it.is('$'));
            let counts_lines = next.is_some_and(|it| it.is_word("lines"));
            // A number is taken for a count only where it counts lines.
            let may_count = counts_lines || formula.constant().is_none();
            let shown = ShownCount {
                formula,
                counts_lines,
            };
            if may_count && found.len() < MAX_FORMULAS && !found.contains(&shown) {
                found.push(shown);
            }
        }
    }
    found
}

/// The formulas among `tokens`, in order, each with the tokens after it.
fn formulas(mut tokens: &[Token]) -> Vec<(Formula, &[Token])> {
    let mut found = Vec::new();
    while !tokens.is_empty() {
        let (own, length) = formula(tokens).unzip();
        tokens = &tokens[length.unwrap_or(1)..];
        found.extend(own.map(|it| (it, tokens)));
    }
    found
}

/// The kind of query that the sentence starts with, as in `1 l r: add …`.
pub fn form(sentence: &Sentence) -> Option<Form> {
    let is_lead_in = |it: &&Token| it.is('$') || it.is_word("type query");
    let tokens = sentence.tokens.iter().skip_while(is_lead_in);
    let mut tokens = tokens.filter(|it| !it.is('$')).peekable();
    // In code type, the names of a query are not marked as mathematics.
    let as_name = |token: &Token| match token {
        Token::Word(letter) if letter.len() == 1 => Some(Name::new(letter, "")),
        _ => token.name().cloned(),
    };
    let tag = match tokens.next()? {
        Token::Number(tag) if tag.len() == 1 => tag.clone(),
        Token::Symbol(tag @ ('+' | '?' | '!' | '-')) => tag.to_string(),
        Token::Quote(tag) if !tag.contains(' ') => tag.clone(),
        Token::Word(tag) if sentence.text.starts_with(tag) && sentence.text.contains('—') => {
            tag.clone()
        }
        _ => return None,
    };
    let names = Vec::from_iter(std::iter::from_fn(|| {
        as_name(tokens.next_if(|it| as_name(it).is_some())?)
    }));
    let is_defined = tokens
        .next()
        .is_none_or(|it| matches!(it, Token::Symbol(':' | '—' | '(' | '-' | ',' | ';' | '.')));
    (is_defined && (!names.is_empty() || tag.parse::<u8>().is_ok())).then_some(Form { tag, names })
}
