//! The names of numbers, such as `path[0].test_mse`, and the nearest name to a mistyped one.

use ridgebook_experiments::numbers::{Numbers, Value};

/// `key` as one part of a name: in quotes unless it is a plain word.
fn part(key: &str) -> String {
    if is_plain(key) { key.to_owned() } else { serde_json::Value::from(key).to_string() }
}

pub fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

/// Whether Windows opens a device for a file of this name, whatever its extension.
pub fn is_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_digit = |c: char| c.is_ascii_digit() || "¹²³".contains(c);
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul")
        || matches!(name.strip_suffix(is_digit), Some("com" | "lpt"))
}

/// The name of the field `key` of the record `parent`.
pub fn field(parent: &str, key: &str) -> String {
    join(parent, &part(key))
}

/// The name of what is called `inner` within `outer`.
pub fn join(outer: &str, inner: &str) -> String {
    let dot = if outer.is_empty() || inner.starts_with('[') { "" } else { "." };
    format!("{outer}{dot}{inner}")
}

/// Whether two names are the same but for quotes, which users may leave out.
pub fn same(a: &str, b: &str) -> bool {
    a.chars().filter(|&c| c != '"').eq(b.chars().filter(|&c| c != '"'))
}

/// The value called `name`.
pub fn lookup<'a>(numbers: &'a Numbers, name: &str) -> Option<&'a Value> {
    // A column's name may hold dots, so every key that the name starts with is tried.
    numbers.0.iter().find_map(|(key, value)| {
        descend(value, name.strip_prefix(key.as_str()).or_else(|| name.strip_prefix(&part(key)))?)
    })
}

fn descend<'a>(value: &'a Value, rest: &str) -> Option<&'a Value> {
    match value {
        _ if rest.is_empty() => Some(value),
        Value::Record(fields) => lookup(fields, rest.strip_prefix('.')?),
        Value::List(items) => {
            let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
            descend(items.get(index.parse::<usize>().ok()?)?, rest)
        }
        _ => None,
    }
}

/// A name without its indices, which all items of a series share: `path[].test_mse`.
pub fn series(name: &str) -> String {
    let mut parts = name.split('[');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |name, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        name + "[" + if rest.starts_with(']') { rest } else { part }
    })
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let scored = candidates.into_iter().map(|name| (likeness(name), name));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|&(likeness, _)| likeness >= 0.5).map(|(_, name)| name)
}

/// "did you mean `x`?" if a candidate is near, else the list of them.
pub fn suggest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    match nearest(typed, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if candidates.is_empty() => "there is none yet".to_owned(),
        None => format!("choose from `{}`", candidates.join("`, `")),
    }
}
