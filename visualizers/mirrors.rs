//! `mirrors INPUT OUTPUT ANSWER` prints an SVG of the ray after the flip that the output names, and
//! beside it, if they differ, after the answer's.

use std::{env, fs};

const STYLE: &str = "
svg { --paper: #fff; --ink: #1f2328; --faint: #d8dee4; --ray: #d9730d; --flip: #0b6bcb; --target: #1a7f37 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #161b22; --ink: #e6edf3; --faint: #363e49; --ray: #f5a742; --flip: #58a6ff; --target: #3fb950 }
}
text { fill: var(--ink); font: 13px system-ui, sans-serif; text-anchor: middle }
path, polyline, circle { fill: none; stroke-linecap: round; stroke-linejoin: round }
.title { font-weight: 600; font-size: 15px }
.note { font-size: 11px; opacity: .7 }
.paper { fill: var(--paper) }
.frame { fill: none; stroke: var(--faint) }
.mirror { stroke: var(--ink) }
.flipped { stroke: var(--flip) }
.ray { stroke: var(--ray) }
.before { stroke: var(--ray); stroke-dasharray: 2 5; opacity: .6 }
.origin { fill: var(--ray) }
.target { stroke: var(--target); fill: var(--paper) }
.bullseye { fill: var(--target) }";

/// The side of the square that holds a layout, and of the panel round it.
const FIELD: f64 = 380.0;
const PANEL: f64 = FIELD + 32.0;
/// A layout that spans more than this is drawn by the order of its coordinates.
const TRUE_SCALE_SPAN: i64 = 40;

type Point = (i64, i64);

struct Layout {
    /// Each mirror's place, and whether it is `/`.
    mirrors: Vec<(Point, bool)>,
    target: Point,
}

struct Ray {
    corners: Vec<Point>,
    /// Its last heading, if it escapes.
    escape: Option<Point>,
    fate: &'static str,
}

impl Layout {
    fn parse(input: &str) -> Option<Self> {
        let tokens: Vec<&str> = input.split_whitespace().collect();
        let coordinate = |token: &str| token.parse::<i32>().ok().map(i64::from);
        let point = |x, y| coordinate(x).zip(coordinate(y));
        let mut rows = tokens.chunks_exact(3);
        let target = rows.next().and_then(|row| point(row[1], row[2]))?;
        let mirrors = rows.map(|row| Some((point(row[0], row[1])?, row[2] == "/")));
        let mirrors = mirrors.collect::<Option<_>>()?;
        Some(Self { mirrors, target })
    }

    /// The ray with mirror number `flipped`, counted from 1, turned the other way.
    fn trace(&self, flipped: Option<usize>) -> Ray {
        let (mut corners, mut heading) = (vec![(0, 0)], (1, 0));
        let (escape, fate) = loop {
            let at = corners[corners.len() - 1];
            let mirrors = self.mirrors.iter().zip(1..);
            let next = mirrors
                .map(|(&(place, rising), number)| {
                    (place, Some(rising != (flipped == Some(number))))
                })
                .chain([(self.target, None)])
                .chain((heading == (1, 0)).then_some(((0, 0), None)))
                .filter(|((x, y), _)| ((x - at.0).signum(), (y - at.1).signum()) == heading)
                .min_by_key(|((x, y), _)| (x - at.0 + y - at.1).abs());
            corners.extend(next.map(|(place, _)| place));
            heading = match next {
                None => break (Some(heading), "escapes"),
                Some((place, None)) if place == self.target => break (None, "reaches the target"),
                Some((_, None)) => break (None, "loops for ever"),
                // Mirrors that share a point, as in an invalid input, can trap the ray elsewhere.
                _ if corners.len() > 4 * self.mirrors.len() + 1 => break (None, "loops for ever"),
                Some((_, Some(true))) => (heading.1, heading.0),
                Some((_, Some(false))) => (-heading.1, -heading.0),
            };
        };
        Ray {
            corners,
            escape,
            fate,
        }
    }
}

/// The columns and rows of the picture.
struct Grid {
    xs: Vec<i64>,
    ys: Vec<i64>,
    to_scale: bool,
}

impl Grid {
    fn new(layout: &Layout) -> Self {
        let places = layout.mirrors.iter().map(|&(place, _)| place);
        let (mut xs, mut ys): (Vec<_>, Vec<_>) = places.chain([layout.target, (0, 0)]).unzip();
        for axis in [&mut xs, &mut ys] {
            axis.sort_unstable();
            axis.dedup();
        }
        let ends = |axis: &[i64]| (axis[0], axis[axis.len() - 1]);
        let (across, up) = (ends(&xs), ends(&ys));
        let to_scale = (across.1 - across.0).max(up.1 - up.0) <= TRUE_SCALE_SPAN;
        if to_scale {
            (xs, ys) = ((across.0..=across.1).collect(), (up.0..=up.1).collect());
        }
        Self { xs, ys, to_scale }
    }

    fn step(&self) -> f64 {
        FIELD / (self.xs.len().max(self.ys.len()).max(5) + 1) as f64
    }

    fn place(&self, (x, y): Point) -> (f64, f64) {
        let offset = |axis: &[i64], value| {
            let rank = axis.partition_point(|&other| other < value);
            (rank as f64 - (axis.len() - 1) as f64 / 2.0) * self.step()
        };
        let middle = FIELD / 2.0;
        (middle + offset(&self.xs, x), middle - offset(&self.ys, y))
    }

    /// Half the width of a mirror.
    fn reach(&self) -> f64 {
        (self.step() * 0.36).clamp(2.5, 12.0)
    }

    fn print_ray(&self, class: &str, ray: &Ray) {
        let mut points: Vec<_> = ray.corners.iter().map(|&at| self.place(at)).collect();
        if let (Some((dx, dy)), Some(&(x, y))) = (ray.escape, points.last()) {
            let to_edge = |from: f64, way: i64| (from + way as f64 * FIELD).clamp(0.0, FIELD);
            points.push((to_edge(x, dx), to_edge(y, -dy)));
        }
        let points = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"));
        let points = points.collect::<Vec<_>>().join(" ");
        println!(r#"<polyline class="{class}" points="{points}"/>"#);
    }

    fn print_circle(&self, class: &str, at: Point, radius: f64) {
        let (x, y) = self.place(at);
        println!(r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
    }

    fn print_mirrors(&self, layout: &Layout, flipped: Option<usize>) {
        let reach = self.reach();
        for (&(at, rising), number) in layout.mirrors.iter().zip(1..) {
            let is_flipped = flipped == Some(number);
            let class = if is_flipped { "flipped" } else { "mirror" };
            let (x, y) = self.place(at);
            let rise = if rising != is_flipped { reach } else { -reach };
            let (x1, y1, x2, y2) = (x - reach, y + rise, x + reach, y - rise);
            println!(r#"<path class="{class}" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"/>"#);
            if is_flipped {
                self.print_circle(class, at, reach * 1.4 + 3.0);
            }
            if layout.mirrors.len() <= 20 {
                let (x, y) = (x2 + 7.0, y2 + 4.0 - rise.signum() * 6.0);
                println!(r#"<text class="note" x="{x:.1}" y="{y:.1}">{number}</text>"#);
            }
        }
    }
}

/// The number that `text` holds, if it is an answer that the layout allows.
fn claim(text: &str, layout: &Layout) -> Option<i64> {
    let allowed = -1..=layout.mirrors.len() as i64;
    text.trim().parse().ok().filter(|n| allowed.contains(n))
}

fn print_panel(layout: &Layout, grid: &Grid, author: &str, claim: Option<i64>) {
    let flipped = claim.filter(|&n| n > 0).map(|n| n as usize);
    let ray = layout.trace(flipped);
    let claim = claim.map_or("malformed".to_owned(), |n| n.to_string());
    let change = flipped.map_or("As given".to_owned(), |n| {
        format!("With mirror {n} flipped")
    });
    let (middle, below, fate) = (FIELD / 2.0, FIELD + 22.0, ray.fate);
    println!(r#"<text class="title" x="{middle}" y="-14">{author}: {claim}</text>"#);
    println!(r#"<text x="{middle}" y="{below}">{change}, the ray {fate}</text>"#);
    println!(r#"<rect class="frame" width="{FIELD}" height="{FIELD}" rx="6" stroke-width="1"/>"#);
    if flipped.is_some() {
        grid.print_ray("before", &layout.trace(None));
    }
    grid.print_ray("ray", &ray);
    grid.print_mirrors(layout, flipped);
    let radius = grid.reach().clamp(5.0, 9.0);
    grid.print_circle("origin", (0, 0), radius * 0.7);
    grid.print_circle("target", layout.target, radius);
    grid.print_circle("bullseye", layout.target, radius * 0.45);
}

fn main() -> Result<(), &'static str> {
    // A missing output is drawn as malformed: a picture is most wanted when things go wrong.
    let read = |place| fs::read_to_string(env::args_os().nth(place)?).ok();
    let [input, output, answer] = [1, 2, 3].map(|place| read(place).unwrap_or_default());
    let layout = Layout::parse(&input).ok_or("the input is not a layout of mirrors")?;
    let grid = Grid::new(&layout);
    let panels = match (claim(&output, &layout), claim(&answer, &layout)) {
        (output, None) => vec![("Output", output)],
        (output, answer) if output == answer => vec![("Output and answer", output)],
        (output, answer) => vec![("Output", output), ("Answer", answer)],
    };

    let (width, height) = (PANEL * panels.len() as f64, FIELD + 100.0);
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    );
    println!(r#"<style>{STYLE}</style><rect class="paper" width="100%" height="100%" rx="8"/>"#);
    let stroke = (grid.reach() / 4.0).clamp(1.0, 2.5);
    for (place, (author, claim)) in panels.into_iter().enumerate() {
        let left = 16.0 + PANEL * place as f64;
        println!(r#"<g transform="translate({left} 42)" stroke-width="{stroke:.1}">"#);
        print_panel(&layout, &grid, author, claim);
        println!("</g>");
    }
    let scale = if grid.to_scale {
        ""
    } else {
        " · not to scale"
    };
    let (middle, bottom) = (width / 2.0, height - 14.0);
    println!(
        r#"<text class="note" x="{middle}" y="{bottom}">● origin · ◎ target · dotted: before the flip{scale}</text></svg>"#
    );
    Ok(())
}
