//! Declared tests, and how those of a running instance correspond to the listed ones.

use std::collections::{BTreeMap, HashMap, VecDeque};

use tapgate_events::{NAME_SEPARATOR, Position};

#[derive(Debug, Clone, PartialEq)]
pub struct DeclaredTest {
    /// An index into the instance's files.
    pub file_index: usize,
    /// Those of the enclosing groups, then the test's own.
    pub titles: Vec<String>,
    pub position: Option<Position>,
    pub is_focused: bool,
}

/// A file declared a different number of tests than it did when it was listed.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the number of tests was {listed_count} when the file was listed and {declared_count} when it ran; \
     `{example_title}` is in only one of the two lists"
)]
pub struct DeclarationMismatch {
    pub file_index: usize,
    listed_count: usize,
    declared_count: usize,
    example_title: String,
}

/// Returns the index in `declared` of each test in `listed`. Tests are matched by their titles. Those that
/// remain in a file, such as tests whose title holds a timestamp, are matched in order.
pub fn match_declarations(listed: &[DeclaredTest], declared: &[DeclaredTest]) -> Result<Vec<u32>, DeclarationMismatch> {
    let mut listed_by_key: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (index, test) in listed.iter().enumerate() {
        listed_by_key.entry((test.file_index, &test.titles)).or_default().push_back(index);
    }
    let mut declared_indices = vec![0; listed.len()];
    let mut remainders: BTreeMap<usize, FileRemainder> = BTreeMap::new();
    for (index, test) in declared.iter().enumerate() {
        match listed_by_key.get_mut(&(test.file_index, &test.titles)).and_then(VecDeque::pop_front) {
            Some(listed_index) => declared_indices[listed_index] = index as u32,
            None => remainders.entry(test.file_index).or_default().declared_indices.push(index),
        }
    }
    for ((file_index, _), indices) in listed_by_key.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        remainders.entry(file_index).or_default().listed_indices.extend(indices);
    }
    for (file_index, mut remainder) in remainders {
        remainder.listed_indices.sort_unstable();
        if remainder.listed_indices.len() != remainder.declared_indices.len() {
            let count_tests =
                |tests: &[DeclaredTest]| tests.iter().filter(|test| test.file_index == file_index).count();
            let example = match remainder.listed_indices.first() {
                Some(&index) => &listed[index],
                None => &declared[remainder.declared_indices[0]],
            };
            return Err(DeclarationMismatch {
                file_index,
                listed_count: count_tests(listed),
                declared_count: count_tests(declared),
                example_title: example.titles.join(NAME_SEPARATOR),
            });
        }
        for (listed_index, declared_index) in remainder.listed_indices.into_iter().zip(remainder.declared_indices) {
            declared_indices[listed_index] = declared_index as u32;
        }
    }
    Ok(declared_indices)
}

/// The tests of one file whose titles have no counterpart.
#[derive(Default)]
struct FileRemainder {
    listed_indices: Vec<usize>,
    declared_indices: Vec<usize>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_tests(tests: &[(usize, &str)]) -> Vec<DeclaredTest> {
        let create_test = |&(file_index, title): &(usize, &str)| DeclaredTest {
            file_index,
            titles: vec![title.into()],
            position: None,
            is_focused: false,
        };
        tests.iter().map(create_test).collect()
    }

    #[test]
    fn matches_by_title_and_then_by_order() {
        let listed = create_tests(&[(0, "a"), (0, "at 1"), (0, "a"), (0, "b"), (0, "at 2")]);
        let declared = create_tests(&[(0, "b"), (0, "at 8"), (0, "a"), (0, "at 9"), (0, "a")]);
        assert_eq!(match_declarations(&listed, &declared), Ok(vec![2, 1, 4, 0, 3]));
    }

    #[test]
    fn counts_must_agree_in_each_file() {
        let listed = create_tests(&[(0, "a"), (0, "b"), (1, "c")]);
        for declared in
            [&[(0, "a"), (1, "c")][..], &[(0, "a"), (1, "b"), (1, "c")], &[(0, "a"), (0, "b"), (0, "x"), (1, "c")]]
        {
            assert_eq!(match_declarations(&listed, &create_tests(declared)).unwrap_err().file_index, 0);
        }
    }
}
