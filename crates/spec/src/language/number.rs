//! Numbers as inputs spell them, and a little number theory.
//!
//! A real with `d` decimals is held as an integer count of 10^-d, so all arithmetic is exact.

/// The most digits after the point. That leaves 20 of an `i128`'s 38 digits for the whole part.
pub const MAX_DECIMALS: u32 = 18;

/// Parses a number with at most `decimals` digits after the point. Returns it in units of
/// 10^-`decimals`, and how many decimals it had. The error completes the sentence "the token ...".
pub fn parse(token: &[u8], decimals: u32) -> Result<(i128, u8), String> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    let negative = digits.len() < token.len();
    let point = match decimals {
        0 => None,
        _ => digits.iter().position(|&byte| byte == b'.'),
    };
    let (whole, fraction) = match point {
        Some(point) => (&digits[..point], &digits[point + 1..]),
        None => (digits, &digits[..0]),
    };
    let all_digits = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    if matches!(token.strip_prefix(b"+"), Some(rest) if all_digits(rest)) {
        return Err("has a plus sign".into());
    }
    if !all_digits(whole) || (point.is_some() && !all_digits(fraction)) {
        let wanted = if decimals > 0 {
            "a number"
        } else {
            "an integer"
        };
        return Err(format!("is not {wanted}"));
    }
    if whole.len() > 1 && whole[0] == b'0' {
        return Err("has a leading zero".into());
    }
    if fraction.len() > decimals as usize {
        return Err(format!("has more decimals than {decimals}"));
    }
    let size = (whole.iter().chain(fraction))
        .try_fold(0i128, |value, digit| {
            value.checked_mul(10)?.checked_add((digit - b'0').into())
        })
        .and_then(|value| value.checked_mul(10i128.pow(decimals - fraction.len() as u32)))
        .ok_or("does not fit in 128 bits")?;
    if negative && size == 0 {
        return Err("is a negative zero".into());
    }
    Ok((if negative { -size } else { size }, fraction.len() as u8))
}

/// The fast path of `parse`, which nearly all of a large input takes. It returns the integer that
/// `bytes` starts with and its length, if it is well formed, has at most 18 digits (so that it fits
/// an `i64`), and is followed by a space or a line end.
#[inline]
pub fn parse_short(bytes: &[u8]) -> Option<(i64, usize)> {
    let start = usize::from(bytes.first() == Some(&b'-'));
    let mut end = start;
    let mut size = 0i64;
    while end < bytes.len() && bytes[end].wrapping_sub(b'0') < 10 {
        size = size
            .wrapping_mul(10)
            .wrapping_add(i64::from(bytes[end] - b'0'));
        end += 1;
    }
    let ended = matches!(bytes.get(end), Some(b' ' | b'\n'));
    if !ended || end == start || end - start > 18 || (bytes[start] == b'0' && end > 1) {
        return None;
    }
    Some((if start == 1 { -size } else { size }, end))
}

/// Spells `value`, a count of 10^-`decimals`, with at least `places` digits after the point.
pub fn spell(value: i128, decimals: u32, places: usize) -> String {
    let decimals = decimals as usize;
    let digits = format!("{:0width$}", value.unsigned_abs(), width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let significant = fraction.trim_end_matches('0').len();
    let fraction = &fraction[..significant.max(places.min(decimals))];
    let sign = if value < 0 { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{whole}{point}{fraction}")
}

/// Division that rounds down, or `None` for a zero divisor or an overflow.
pub fn floor_div(a: i128, b: i128) -> Option<i128> {
    let quotient = a.checked_div(b)?;
    Some(quotient - i128::from(quotient * b != a && (a < 0) != (b < 0)))
}

pub fn gcd(a: i128, b: i128) -> Option<i128> {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    i128::try_from(a).ok()
}

/// Miller-Rabin with the first thirteen primes, which is exact below 3 * 10^24.
pub fn is_prime(value: i128) -> bool {
    const BASES: [u128; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
    if value < 2 {
        return false;
    }
    let n = value as u128;
    if let Some(&factor) = BASES.iter().find(|&&base| n % base == 0) {
        return n == factor;
    }
    let twos = (n - 1).trailing_zeros();
    // Four bases are enough below this number, the first composite that passes them all.
    let bases = if n < 3_215_031_751 {
        &BASES[..4]
    } else {
        &BASES[..]
    };
    bases.iter().all(|&base| {
        let mut x = repeated(base, (n - 1) >> twos, 1, |a, b| multiply_mod(a, b, n));
        if x == 1 {
            return true;
        }
        for _ in 0..twos {
            if x == n - 1 {
                return true;
            }
            x = multiply_mod(x, x, n);
        }
        false
    })
}

fn multiply_mod(a: u128, b: u128, modulus: u128) -> u128 {
    match a.checked_mul(b) {
        Some(product) => product % modulus,
        None => repeated(a, b, 0, |a, b| (a + b) % modulus),
    }
}

/// Combines `times` copies of `base` with `join`, whose neutral element is `unit`. With a product
/// as `join` this is square-and-multiply, and with a sum it multiplies without overflow.
fn repeated(
    mut base: u128,
    mut times: u128,
    unit: u128,
    join: impl Fn(u128, u128) -> u128,
) -> u128 {
    let mut result = unit;
    while times > 0 {
        if times & 1 == 1 {
            result = join(result, base);
        }
        base = join(base, base);
        times >>= 1;
    }
    result
}
