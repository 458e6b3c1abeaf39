//! Parts of error messages.

use std::error::Error;

/// An error with its causes, on one line.
pub fn format_error_chain(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let mut texts: Vec<String> = causes.map(ToString::to_string).collect();
    texts.dedup_by(|cause, outer| outer.contains(cause.as_str()));
    texts.join(": ")
}

/// The remedy for a name that is not among the `known` ones.
pub fn suggest_name<S: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let names = || known.iter().map(AsRef::as_ref);
    let nearest = names().min_by_key(|name| strsim::damerau_levenshtein(wrong, name));
    match nearest {
        None => "none is declared".into(),
        Some(name) if known.len() > 20 || strsim::normalized_damerau_levenshtein(wrong, name) >= 0.5 => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("use one of: {}", names().collect::<Vec<_>>().join(", ")),
    }
}
