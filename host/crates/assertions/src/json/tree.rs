//! The in-memory form of a JSON text: 12 bytes for each value and key, with strings borrowed from the text.
//!
//! Each depth has one vector of nodes. Parsing is depth-first, so the children of a container are
//! contiguous in that vector, in source order, and need no allocation of their own.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use hashbrown::HashTable;

use crate::number::Number;

/// An object with more keys gets a [`KeyIndex`]. A smaller one is searched linearly.
const MAX_UNINDEXED_KEYS: usize = 16;

#[derive(Default)]
pub struct Tree<'t> {
    pub(super) text: &'t str,
    /// The text that cannot be borrowed: strings with escapes, and numbers that are not an `i64`.
    pub(super) copied_text: String,
    pub(super) levels: Vec<Level>,
    pub root: Node,
}

/// The children of all containers at one depth.
#[derive(Default)]
pub(super) struct Level {
    /// The keys and values of an object alternate.
    pub nodes: Vec<Node>,
    /// Keyed by the offset in `nodes` of the object's first key.
    pub key_indexes: BTreeMap<u32, KeyIndex>,
}

#[derive(Clone, Copy, Default)]
pub enum Node {
    #[default]
    Null,
    Bool(bool),
    /// Stored as bytes, since the alignment of an `i64` would make every node a third larger.
    Integer([u8; 8]),
    CopiedNumber(Span),
    String(Span),
    CopiedString(Span),
    /// The index of the level that holds the children, and their range in it.
    Array(u8, Span),
    Object(u8, Span),
}

#[derive(Clone, Copy)]
pub struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    fn to_range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A view of a [`Node`].
#[derive(Clone, Copy)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    Number(Number<'a>),
    String(&'a str),
    Array(Array<'a>),
    Object(Object<'a>),
}

impl Tree<'_> {
    pub fn get_root_value(&self) -> Json<'_> {
        self.get_value(&self.root)
    }

    pub fn get_value(&self, node: &Node) -> Json<'_> {
        match *node {
            Node::Null => Json::Null,
            Node::Bool(value) => Json::Bool(value),
            Node::Integer(bytes) => Json::Number(Number::Integer(i64::from_ne_bytes(bytes))),
            Node::CopiedNumber(span) => Json::Number(Number::Text(&self.copied_text[span.to_range()])),
            Node::String(_) | Node::CopiedString(_) => Json::String(self.get_string(node)),
            Node::Array(level, span) => Json::Array(Array { tree: self, nodes: self.get_nodes(level, span) }),
            Node::Object(level, span) => {
                let nodes = self.get_nodes(level, span);
                let key_indexes = &self.levels[usize::from(level)].key_indexes;
                let key_index = needs_key_index(nodes).then(|| &key_indexes[&span.start]);
                Json::Object(Object { tree: self, nodes, key_index })
            }
        }
    }

    /// Returns the number of values and keys.
    pub fn count_nodes(&self) -> usize {
        1 + self.levels.iter().map(|level| level.nodes.len()).sum::<usize>()
    }

    pub(super) fn get_nodes(&self, level: u8, span: Span) -> &[Node] {
        &self.levels[usize::from(level)].nodes[span.to_range()]
    }

    pub(super) fn get_string(&self, node: &Node) -> &str {
        match *node {
            Node::String(span) => &self.text[span.to_range()],
            Node::CopiedString(span) => &self.copied_text[span.to_range()],
            _ => unreachable!("a key is a string"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Array<'a> {
    tree: &'a Tree<'a>,
    pub nodes: &'a [Node],
}

impl<'a> Array<'a> {
    pub fn len(self) -> usize {
        self.nodes.len()
    }

    pub fn get_item(self, index: usize) -> Json<'a> {
        self.tree.get_value(&self.nodes[index])
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Json<'a>> + ExactSizeIterator {
        self.nodes.iter().map(move |node| self.tree.get_value(node))
    }
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) nodes: &'a [Node],
    pub(super) key_index: Option<&'a KeyIndex>,
}

impl<'a> Object<'a> {
    pub fn len(self) -> usize {
        self.get_members().len()
    }

    pub fn get_value(self, key: &str) -> Option<Json<'a>> {
        self.get_node(key).map(|node| self.tree.get_value(node))
    }

    pub fn get_node(self, key: &str) -> Option<&'a Node> {
        let has_key = |&position: &u32| self.get_key(position) == key;
        let position = match self.key_index {
            Some(index) => index.positions.find(index.hasher.hash_one(key), has_key).copied(),
            None => (0..self.len() as u32).find(has_key),
        };
        position.map(|position| &self.get_members()[position as usize][1])
    }

    pub fn iter(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        self.get_members().iter().map(move |[key, value]| (self.tree.get_string(key), self.tree.get_value(value)))
    }

    /// Returns the `[key, value]` pairs.
    pub fn get_members(self) -> &'a [[Node; 2]] {
        self.nodes.as_chunks().0
    }

    fn get_key(self, position: u32) -> &'a str {
        self.tree.get_string(&self.get_members()[position as usize][0])
    }
}

pub(super) fn needs_key_index(object_nodes: &[Node]) -> bool {
    object_nodes.len() > 2 * MAX_UNINDEXED_KEYS
}

/// Maps the keys of an object to the positions of its members.
#[derive(Default)]
pub(super) struct KeyIndex {
    hasher: RandomState,
    positions: HashTable<u32>,
}

impl KeyIndex {
    /// Indexes the members that were appended to `object` since the previous call.
    pub fn add_new_members(&mut self, object: Object<'_>) {
        let hash_key = |&position: &u32| self.hasher.hash_one(object.get_key(position));
        for position in self.positions.len() as u32..object.len() as u32 {
            self.positions.insert_unique(hash_key(&position), position, hash_key);
        }
    }
}
