//! A crate with several tests.

use crate::bindings::tests;
use crate::entry::run_scenario;
use crate::error::Result;

#[doc(hidden)]
#[allow(missing_docs, unsafe_code, reason = "generated calls across the component boundary")]
pub mod test_exports {
    // The export of the `test-file` world. Its imports are those of `bindings`.
    wit_bindgen::generate!({
        inline: "package tapgate:rust; world test-exports { export run-tests: func(); }",
        pub_export_macro: true,
        export_macro_name: "export_tests",
        default_bindings_module: "tapgate::test_exports",
    });
}

/// Makes each of the enclosed functions a test, instead of `scenario!`. A crate uses it once.
///
/// ```ignore
/// tapgate::tests! {
///     fn lists_orders() -> Result {
///         must::status(&http::surface("api")?.get("/orders").send()?, 200)
///     }
/// }
/// ```
#[macro_export]
macro_rules! tests {
    ($($(#[doc = $doc:literal])* fn $name:ident() -> $result:ty $body:block)+) => {
        $($(#[doc = $doc])* fn $name() -> $result $body)+

        const _: () = {
            struct TestFile;

            impl $crate::test_exports::Guest for TestFile {
                fn run_tests() {
                    $crate::run_tests(&[$((::core::stringify!($name), self::$name)),+])
                }
            }

            $crate::test_exports::export_tests!(TestFile with_types_in $crate::test_exports);
        };
    };
}

/// A test's title and its function.
type Test = (&'static str, fn() -> Result);

/// Declares `test_list`, and runs the tests that the host selects.
pub fn run_tests(test_list: &[Test]) {
    let files = tests::list_files();
    for &(title, _) in test_list {
        tests::declare_test(&files[0], &[title.into()], None, false);
    }
    for index in tests::select_tests() {
        tests::begin_test(index, None);
        // An error is recorded as a failure of the current test before it is returned.
        let _ = run_scenario(test_list[index as usize].1);
        tests::end_test(None);
    }
}
