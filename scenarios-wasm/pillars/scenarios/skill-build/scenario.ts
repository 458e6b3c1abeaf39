// Pillar 3. The scenario makes none of the files that it checks. The build's id is in the built skill and in no
// prompt, so a branch that is named after it shows that the tool followed this build's skill.
import { check, context, docker, must, step } from "tapgate";
import { branchIs, startsWithGitmoji } from "../lib/git.ts";
import { template } from "../lib/template.ts";
import { ask, outText, toolNamed, WORKSPACE } from "../lib/tools.ts";

const REMOTE = "/remote/origin.git";

export default function () {
  const [tool, build] = [toolNamed(), context.unique("build")];
  const skill = `${tool.skills}/ship-change`;
  const shared = { [WORKSPACE]: docker.volume(), "/remote": docker.volume() };
  const builder = docker.start({
    command: ["sleep", "3600"],
    workdir: WORKSPACE,
    mounts: { ...shared, "/src": docker.fixtures(), "/out": docker.out() },
  });

  step("build", () => {
    const built = builder.exec(["sh", `/src/${context.param("build-script")}`, tool.name, build, "/out/build"]);
    must.equal(built.exitCode, 0, "the build exits 0");
    must.fileExists("build/manifest.json", "the build emits a manifest");

    const manifest = JSON.parse(outText("build/manifest.json"));
    const files = ["SKILL.md", "gitmoji.txt"];
    check.jsonPath(manifest, "$.tool", tool.name, "the manifest is for this tool");
    check.sameItems(manifest.files, files.map((file) => `${skill}/${file}`), "the manifest lists the skill's files");
    for (const file of files) must.fileExists(`build/${skill}/${file}`, `the build emits ${file}`);

    const metadata = outText(`build/${skill}/SKILL.md`).match(/^---\n(.*?\n)---\n/s)?.[1] ?? "";
    check.matches(metadata, /^name: ship-change$/m, "the skill has its name");
    check.matches(metadata, /^description: \S/m, "the skill has a description");
    check.contains(metadata, `metadata:\n  tool: ${tool.name}\n  build: ${build}\n`, "the skill is of this build");
  });

  step("invoke", () => {
    must.equal(builder.exec(["sh", "/src/install.sh", "/out/build", REMOTE]).exitCode, 0, "the build is installed");
    const change = { topic: "greeting", summary: "Greet the user" };
    const at = { git: builder, remote: REMOTE, branch: `${build}/${change.topic}` };
    branchIs("absent", at, "the branch is not on the remote before");

    ask(tool, template("invoke.prompt", change), { mounts: shared });

    if (!branchIs("present", at, "the skill pushes its branch")) return;
    const title = builder.exec(["git", "--git-dir", REMOTE, "log", "-1", "--format=%s", at.branch]).stdout;
    startsWithGitmoji(title, "the title starts with a gitmoji");
    check.contains(title, change.summary, "the title holds the summary");
  });
}
