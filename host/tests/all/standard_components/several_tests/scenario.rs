use std::sync::atomic::{AtomicBool, Ordering};

use tapgate::{Error, Result, check, context, must};

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

tapgate::tests! {
    /// A doc comment is accepted.
    fn sets_state() -> Result {
        must::ok(!HAS_STARTED.swap(true, Ordering::Relaxed), "it is the first test")
    }

    fn fails_a_check() -> Result {
        check::equal(1, 2, "one is two");
        Ok(())
    }

    fn shares_the_instance() -> Result {
        must::ok(HAS_STARTED.load(Ordering::Relaxed), "the state is kept")
    }

    fn returns_an_error() -> Result {
        Err(Error::new("no stock"))
    }

    fn panics() -> Result {
        panic!("out of range")
    }

    fn runs_on_a_new_instance() -> Result {
        must::ok(!HAS_STARTED.load(Ordering::Relaxed), "the state is new")
    }

    fn skips() -> Result {
        context::skip("not released")
    }

    fn checks_nothing() -> Result {
        Ok(())
    }
}
