//! Bounds the nesting depth of source text. Parsers recurse once per level, and a stack overflow aborts the host.

/// Returns the first offset at which brackets or a chain of operators nest deeper than `max_depth`.
///
/// The depth is an estimate: quoted strings are skipped, but comments and regular expressions count as code.
pub fn find_excess_depth(text: &[u8], max_depth: usize) -> Option<usize> {
    let mut bracket_depths = Vec::new();
    let mut depth = 0;
    let mut quote = None;
    let mut bytes = text.iter().enumerate();
    while let Some((offset, &byte)) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => _ = bytes.next(),
            (_, Some(closing)) => quote = quote.filter(|_| byte != closing && byte != b'\n'),
            (b'"' | b'\'', _) => quote = Some(byte),
            (b'(' | b'[' | b'{', _) => {
                depth += 1;
                bracket_depths.push(depth);
            }
            (b')' | b']', _) => depth = bracket_depths.pop().unwrap_or(depth),
            (b'}', _) => {
                bracket_depths.pop();
                depth = bracket_depths.last().copied().unwrap_or(0);
            }
            (b',' | b';', _) => depth = bracket_depths.last().copied().unwrap_or(0),
            _ if b"!%&*+-./:<=>?^|~".contains(&byte) => depth += 1,
            // A word can be an operator, such as `typeof`.
            _ if byte.is_ascii_lowercase() && text.get(offset + 1).is_some_and(u8::is_ascii_whitespace) => depth += 1,
            _ => {}
        }
        if depth > max_depth {
            return Some(offset);
        }
    }
    None
}
