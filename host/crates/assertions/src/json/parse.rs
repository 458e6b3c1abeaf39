//! Parses a JSON text into a [`Tree`].

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::serialize::quote_string;
use super::tree::{KeyIndex, Level, Node, Object, Span, Tree, needs_key_index};
use crate::limits::MAX_JSON_VALUES;
use crate::number::check_exponent;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("{label} is over the limit of 2 GiB")]
    TooLong { label: &'static str },
    #[error("{label} cannot be read as JSON: {cause}")]
    Invalid { label: &'static str, cause: serde_json::Error },
}

/// `label` names `text` in the error, as in "the actual value".
///
/// The deserializer of `serde_json::Value` keeps only the last of two equal keys, and reads an object
/// with one of serde_json's private keys as a number. Either would make different texts compare equal.
pub fn parse_json<'t>(text: &'t str, label: &'static str) -> Result<Tree<'t>, JsonError> {
    // Every offset must fit in a `Span`. A guest cannot pass a longer string.
    if i32::try_from(text.len()).is_err() {
        return Err(JsonError::TooLong { label });
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let mut builder = TreeBuilder { tree: Tree { text, ..Tree::default() }, depth: 0, value_count: 0 };
    let root = builder.deserialize(&mut deserializer).and_then(|root| deserializer.end().map(|()| root));
    let root = root.map_err(|cause| JsonError::Invalid { label, cause })?;
    Ok(Tree { root, ..builder.tree })
}

struct TreeBuilder<'t> {
    tree: Tree<'t>,
    /// serde_json fails at depth 128, so this cannot overflow.
    depth: u8,
    value_count: usize,
}

impl TreeBuilder<'_> {
    /// Returns `None` if `string` is not a slice of the source text.
    fn borrow_string(&self, string: &str) -> Option<Node> {
        let start = string.as_ptr().addr().wrapping_sub(self.tree.text.as_ptr().addr());
        let create_span = || Span { start: start as u32, end: (start + string.len()) as u32 };
        (start < self.tree.text.len()).then(|| Node::String(create_span()))
    }

    fn copy_text(&mut self, text: &str) -> Span {
        let start = self.tree.copied_text.len() as u32;
        self.tree.copied_text.push_str(text);
        Span { start, end: self.tree.copied_text.len() as u32 }
    }

    /// Returns the level that holds the children of the current container.
    fn get_current_level(&mut self) -> &mut Level {
        let depth = usize::from(self.depth);
        if self.tree.levels.len() == depth {
            self.tree.levels.push(Level::default());
        }
        &mut self.tree.levels[depth]
    }

    /// Returns the empty range at which the children of a new container start.
    fn start_container(&mut self) -> Span {
        let start = self.get_current_level().nodes.len() as u32;
        Span { start, end: start }
    }

    fn push_child(&mut self, child: Node, children: &mut Span) {
        self.get_current_level().nodes.push(child);
        children.end += 1;
    }

    fn parse_child<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let child = parse(self);
        self.depth -= 1;
        child
    }

    fn get_object<'a>(&'a self, children: Span, key_index: Option<&'a KeyIndex>) -> Object<'a> {
        Object { tree: &self.tree, nodes: self.tree.get_nodes(self.depth, children), key_index }
    }
}

impl<'de> DeserializeSeed<'de> for &mut TreeBuilder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.value_count += 1;
        if self.value_count > MAX_JSON_VALUES {
            return Err(Error::custom(format_args!("it is over the limit of {MAX_JSON_VALUES} values")));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut TreeBuilder<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Node, E> {
        match i64::try_from(value) {
            Ok(value) => self.visit_i64(value),
            Err(_) => Ok(Node::CopiedNumber(self.copy_text(&value.to_string()))),
        }
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Integer(value.to_ne_bytes()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        Ok(self.borrow_string(value).unwrap_or_else(|| Node::CopiedString(self.copy_text(value))))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Node, A::Error> {
        let mut children = self.start_container();
        while let Some(item) = self.parse_child(|builder| sequence.next_element_seed(builder))? {
            self.push_child(item, &mut children);
        }
        Ok(Node::Array(self.depth, children))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut children = self.start_container();
        let mut key_index = None;
        while let Some(key) = map.next_key_seed(KeySeed(self))? {
            let Some(key) = key else {
                let number_text: String = map.next_value()?;
                check_exponent(&number_text).map_err(Error::custom)?;
                return Ok(Node::CopiedNumber(self.copy_text(&number_text)));
            };
            let name = self.tree.get_string(&key);
            if self.get_object(children, key_index.as_ref()).get_node(name).is_some() {
                return Err(Error::custom(format_args!("an object has the key {} twice", quote_string(name))));
            }
            let value = self.parse_child(|builder| map.next_value_seed(builder))?;
            self.push_child(key, &mut children);
            self.push_child(value, &mut children);
            let object = self.get_object(children, None);
            if needs_key_index(object.nodes) {
                key_index.get_or_insert_with(KeyIndex::default).add_new_members(object);
            }
        }
        if let Some(key_index) = key_index {
            self.get_current_level().key_indexes.insert(children.start, key_index);
        }
        Ok(Node::Object(self.depth, children))
    }
}

/// serde_json presents an arbitrary-precision number as a map with one private key. That key is
/// borrowed from outside the source text, and deserializes to `None`.
struct KeySeed<'b, 't>(&'b mut TreeBuilder<'t>);

impl<'de> DeserializeSeed<'de> for KeySeed<'_, '_> {
    type Value = Option<Node>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for KeySeed<'_, '_> {
    type Value = Option<Node>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(self.0.borrow_string(key))
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        self.0.visit_str(key).map(Some)
    }
}
