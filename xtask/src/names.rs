//! Names as users type them and files hold them, such as `path[0].test_mse`, and the nearest name to a mistyped one.

/// Whether Windows opens a device for a file of this name, whatever its extension.
pub fn is_device(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_digit = |c: char| c.is_ascii_digit() || "¹²³".contains(c);
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul")
        || matches!(name.strip_suffix(is_digit), Some("com" | "lpt"))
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
    const LISTED: usize = 50;
    let candidates: Vec<_> = candidates.into_iter().collect();
    match nearest(typed, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if candidates.is_empty() => "there is none yet".to_owned(),
        None if candidates.len() > LISTED => {
            format!(
                "choose from `{}` and {} more",
                candidates[..LISTED].join("`, `"),
                candidates.len() - LISTED
            )
        }
        None => format!("choose from `{}`", candidates.join("`, `")),
    }
}
