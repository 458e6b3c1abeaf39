//! C scenarios. Each is compiled with the SDK to a core module, which is then encoded as a component.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use tapgate_config::{Roots, Suite, text};
use tapgate_diagnostics::{CommandError, CommandErrorKind, Diagnostic};
use tapgate_sandbox::{
    CreateFile, FileKind, Language, LanguageInfo, LanguageKind, LoadContext, Scaffold, ScenarioCode, Template,
    TemplateOptions, read_for_detection,
};

use crate::sdk::{self, Sdk};
use crate::store::{BuildOutput, StoreEntry};
use crate::tool::{create_toolchain_error, run_tool};
use crate::{depfile, digest, encode, error_codes};

const INSTALL_HELP: &str = "install one with `pip install ziglang`, or set WASI_SDK_PATH or TAPGATE_CC";
const C_TEMPLATE: Template = Template { name: "c", aliases: &[], extension: Some("c") };

pub struct CLanguage;

impl Language for CLanguage {
    fn get_info(&self) -> &'static LanguageInfo {
        &LanguageInfo { name: "C", kind: LanguageKind::Compiled, extensions: &["c"], entry_file_names: &["scenario.c"] }
    }

    fn detect_file_kind(&self, path: &Path) -> Option<FileKind> {
        path.extension().filter(|extension| *extension == "c")?;
        let source = text::decode_lossy(&read_for_detection(path)?);
        (source.contains("tapgate.h") && source.contains("void run(")).then_some(FileKind::Scenario(Some(&C_TEMPLATE)))
    }

    fn build_sources(&self, suite: &Suite, roots: &Roots, sources: &BTreeSet<PathBuf>) -> Result<usize, CommandError> {
        let stale_files: Vec<_> =
            sources.iter().filter(|file| create_store_entry(file).load_artifact(roots).is_err()).collect();
        if stale_files.is_empty() {
            return Ok(0);
        }
        let toolchain = Toolchain::compile_sdk()?;
        for file in &stale_files {
            create_store_entry(file).save_output(toolchain.build_file(file, &suite.format_path(file))?)?;
        }
        Ok(stale_files.len())
    }

    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        create_store_entry(source).load_code(context, source)
    }

    fn check_toolchain(&self, _directory: &Path) -> Option<Result<String, Diagnostic>> {
        Some(find_compiler().map_err(|(_, error)| error).and_then(|argv| {
            let command_line = argv.join(" ");
            if !has_wasi_headers(&argv) {
                let message = format!("`{command_line}` cannot compile for WASI");
                return Err(Diagnostic::new(error_codes::TOOLCHAIN, message).with_help(INSTALL_HELP));
            }
            Ok(command_line)
        }))
    }

    fn get_scaffold(&self) -> Option<&dyn Scaffold> {
        Some(self)
    }
}

impl Scaffold for CLanguage {
    fn list_templates(&self) -> &'static [Template] {
        &[C_TEMPLATE]
    }

    fn create_scenario(
        &self,
        source: &Path,
        options: TemplateOptions,
        create_file: CreateFile,
    ) -> Result<(), CommandError> {
        let standalone = include_str!("../templates/standalone.c");
        let with_surface = include_str!("../templates/surface.c");
        create_file(source, &options.render_template(standalone, with_surface, |text| format!("{text:?}")))
    }
}

fn create_store_entry(file: &Path) -> StoreEntry {
    StoreEntry::for_component(file, sdk::get_c_sdk_digest().into())
}

struct Toolchain {
    program: String,
    arguments: Vec<String>,
    /// The canonical path of the directory that holds the SDK, its objects and the intermediate files.
    build_directory: PathBuf,
    _temporary_directory: tempfile::TempDir,
}

impl Toolchain {
    fn compile_sdk() -> Result<Self, CommandError> {
        let mut arguments = find_compiler().map_err(|(kind, error)| CommandError::new(kind, error))?;
        let program = arguments.remove(0);
        let convert_error = |error| {
            let message = format!("cannot create a temporary directory: {error}");
            CommandError::unverified(Diagnostic::new(error_codes::UNWRITABLE, message))
        };
        let temporary_directory = tempfile::tempdir().map_err(convert_error)?;
        let build_directory = temporary_directory.path().canonicalize().map_err(convert_error)?;
        let toolchain = Self { program, arguments, build_directory, _temporary_directory: temporary_directory };
        Sdk::C.write_files(&toolchain.build_directory)?;
        for name in ["tapgate", "scenario"] {
            let mut compiler = toolchain.create_command(&toolchain.build_directory);
            run_tool(
                compiler.args(["-c", &format!("{name}.c"), "-o", &format!("{name}.o")]),
                "the C SDK",
                INSTALL_HELP,
            )?;
        }
        Ok(toolchain)
    }

    fn build_file(&self, file: &Path, display_name: &str) -> Result<BuildOutput, CommandError> {
        let source_directory = file.parent().unwrap_or(file);
        let depfile_path = self.build_directory.join("main.d");
        let start_time = SystemTime::now();

        let mut compiler = self.create_command(source_directory);
        compiler.args(["-Wall", "-Werror=implicit-function-declaration", "-D__assert_fail=tg_assert_fail"]);
        compiler.arg("-I").arg(&self.build_directory);
        compiler.arg(format!("-fmacro-prefix-map={}/=", source_directory.display()));
        compiler.args(["-MMD", "-MF"]).arg(&depfile_path);
        compiler.arg("-c").arg(file).arg("-o").arg(self.build_directory.join("main.o"));
        run_tool(&mut compiler, display_name, INSTALL_HELP)?;

        let mut linker = self.create_command(&self.build_directory);
        // Some linkers default to a 64 KiB stack, beyond which a large array silently overwrites the SDK's state.
        linker.args(["-mexec-model=reactor", "-Wl,--strip-debug", "-Wl,-z,stack-size=8388608"]);
        run_tool(linker.args(["main.o", "tapgate.o", "scenario.o", "-o", "main.wasm"]), display_name, INSTALL_HELP)?;

        let dependencies = depfile::read_dependencies(&depfile_path, source_directory)?;
        let inputs =
            digest::compute_digests(dependencies.into_iter().filter(|file| !file.starts_with(&self.build_directory)))?;
        digest::check_unchanged_since(start_time, &inputs)?;
        let module = fs::read(self.build_directory.join("main.wasm"))
            .map_err(|error| create_toolchain_error(format!("cannot read the build of {display_name}: {error}")))?;
        let wasm = Some(encode::encode_component(module, display_name)?);
        Ok(BuildOutput { wasm, inputs, source_root: Some(source_directory.into()) })
    }

    fn create_command(&self, working_directory: &Path) -> Command {
        let mut command = Command::new(&self.program);
        // zig defines NDEBUG when it optimizes, which would remove a scenario's `assert`.
        command.args(&self.arguments).args(["-O2", "-UNDEBUG"]).current_dir(working_directory);
        command
    }
}

/// Returns a command line that compiles for WASI preview 1.
fn find_compiler() -> Result<Vec<String>, (CommandErrorKind, Diagnostic)> {
    let create_error =
        |kind, message: &str, help: &str| (kind, Diagnostic::new(error_codes::TOOLCHAIN, message).with_help(help));
    let get_variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
    let mut argv = if let Some(command_line) = get_variable("TAPGATE_CC") {
        shlex::split(&command_line)
            .filter(|argv| !argv.is_empty())
            .ok_or_else(|| create_error(CommandErrorKind::Usage, "TAPGATE_CC is not a command", "check its quotes"))?
    } else if let Some(sdk_path) = get_variable("WASI_SDK_PATH") {
        vec![format!("{sdk_path}/bin/clang"), "--target=wasm32-wasip1".into()]
    } else {
        let candidates = ["zig cc", "python3 -m ziglang cc", "clang"];
        let mut candidates = candidates.iter().map(|line| line.split(' ').map(String::from).collect::<Vec<_>>());
        candidates.find(|argv| has_wasi_headers(argv)).ok_or_else(|| {
            create_error(CommandErrorKind::Unverified, "no C compiler for WebAssembly was found", INSTALL_HELP)
        })?
    };
    if !argv.iter().any(|argument| argument == "-target" || argument.starts_with("--target")) {
        argv.push("--target=wasm32-wasi".into());
    }
    // The compiler runs in other working directories than this process.
    if argv[0].contains('/') {
        let program = std::path::absolute(&argv[0]).map_err(|error| {
            create_error(
                CommandErrorKind::Usage,
                &format!("cannot resolve {}: {error}", argv[0]),
                "use an absolute path",
            )
        })?;
        argv[0] = program.display().to_string();
    }
    Ok(argv)
}

fn has_wasi_headers(argv: &[String]) -> bool {
    let mut probe = Command::new(&argv[0]);
    probe.args(&argv[1..]).args(["--target=wasm32-wasi", "-E", "-include", "wasi/api.h", "-x", "c", "-"]);
    probe.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}
