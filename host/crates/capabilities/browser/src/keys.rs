//! Converts a key combination, such as `Control+a`, to input events.

use serde_json::{Value, json};
use tapgate_diagnostics::{HostCallError, suggest_name};

const SHIFT_BIT: u8 = 8;
/// Each modifier with its bit in the `modifiers` parameter.
const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", SHIFT_BIT)];

/// Each key with its Windows virtual key code and the text that it inserts.
const NAMED_KEYS: [(&str, u32, &str); 14] = [
    ("Backspace", 8, ""),
    ("Tab", 9, ""),
    ("Enter", 13, "\r"),
    ("Escape", 27, ""),
    ("Space", 32, " "),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("End", 35, ""),
    ("Home", 36, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Delete", 46, ""),
];

/// Returns the parameters of `Input.dispatchKeyEvent` for the key-down and the key-up event.
pub fn build_key_events(combination: &str) -> Result<[Value; 2], HostCallError> {
    let mut name = combination;
    let mut modifiers = 0;
    while let Some((suffix, bit)) = strip_modifier(name) {
        name = suffix;
        modifiers |= bit;
    }
    let is_shortcut = modifiers & !SHIFT_BIT != 0;
    if is_shortcut && name.eq_ignore_ascii_case("v") {
        let message = format!("`{combination}` would paste from a clipboard that all cases share; use `fill`");
        return Err(HostCallError::invalid(message));
    }
    let named_key = NAMED_KEYS.iter().find(|(known_name, ..)| *known_name == name);
    let characters: Vec<char> = name.chars().collect();
    let (code, key_code, text) = match (named_key, &characters[..]) {
        (Some(&(_, key_code, text)), _) => (name.into(), key_code, text),
        (None, &[digit @ '0'..='9']) => (format!("Digit{digit}"), digit.into(), name),
        (None, &[letter @ ('a'..='z' | 'A'..='Z')]) => {
            let uppercase = letter.to_ascii_uppercase();
            (format!("Key{uppercase}"), uppercase.into(), name)
        }
        (None, [_]) => (String::new(), 0, name),
        (None, _) => {
            let suggestion = suggest_name(name, NAMED_KEYS.map(|(known_name, ..)| known_name));
            return Err(HostCallError::invalid(format_args!("there is no key `{combination}`; {suggestion}")));
        }
    };
    let key = if name == "Space" { " " } else { name };
    let text = if is_shortcut { "" } else { text };
    let build_event = |event_type, text| {
        json!({
            "type": event_type, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers,
            "text": text,
        })
    };
    Ok([build_event(if text.is_empty() { "rawKeyDown" } else { "keyDown" }, text), build_event("keyUp", "")])
}

/// If `combination` starts with a modifier and `+`, returns the text after them and the modifier's bit.
fn strip_modifier(combination: &str) -> Option<(&str, u8)> {
    MODIFIERS.iter().find_map(|&(modifier, bit)| Some((combination.strip_prefix(modifier)?.strip_prefix('+')?, bit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_inserts_no_text() {
        let [down, _] = build_key_events("Control+Shift+a").unwrap();
        assert_eq!((&down["modifiers"], &down["code"], &down["text"]), (&json!(10), &json!("KeyA"), &json!("")));
    }

    #[test]
    fn the_separator_is_also_a_key() {
        assert_eq!(build_key_events("+").unwrap()[0]["text"], "+");
        assert_eq!(build_key_events("Control++").unwrap()[0]["key"], "+");
    }

    #[test]
    fn a_misspelled_key_gets_a_suggestion() {
        assert_eq!(build_key_events("enter").unwrap_err().message, "there is no key `enter`; did you mean `Enter`?");
    }
}
