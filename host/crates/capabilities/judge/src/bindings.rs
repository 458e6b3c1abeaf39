//! The WIT bindings of the `judge` interface.

use tapgate_sandbox::{GuestState, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker};

use self::generated::tapgate::scenario::judge as wit;
use crate::capability::JudgeCapability;
use crate::judge::Judge;
use crate::operation::AssessQuestion;
use crate::question::Question;

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../../wit",
        interfaces: "import tapgate:scenario/judge@0.1.1;",
        imports: { default: async | trappable },
        with: { "tapgate:scenario/types": tapgate_sandbox::types },
    });
}

impl HostBindings for JudgeCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        wit::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl wit::Host for GuestState {
    async fn assess(&mut self, prompt: String, subject: String, criterion: String, name: String) -> HostResult<bool> {
        let check_name = if name.is_empty() { criterion.clone() } else { name };
        let question = Question { prompt, subject, criterion };
        let judge = self.capabilities.get_state::<Judge>();
        let result = self.case.execute_operation(&*judge, AssessQuestion(&question)).await;
        self.to_host_result(result.and_then(|assessment| assessment.record_check(&self.case, &question, check_name)))
    }
}
