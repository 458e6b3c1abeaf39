// Pillar 4. The curator is never told the nonce, and the judge rates what the curator retrieved.
import { check, context, docker, judge, must, step } from "tapgate";
import { drawerHasField, drawerPresent, Palace } from "../lib/palace.ts";
import { template } from "../lib/template.ts";
import { ask, outText, toolNamed, WORKSPACE } from "../lib/tools.ts";

export default function () {
  const tool = toolNamed();
  const [wing, area, nonce] = ["harness-friction", "builds", context.unique("nonce")];
  const palace = new Palace(docker.volume());
  const withSkill = (name: string, fixture: string) => ({
    files: { ...palace.announceTo(tool), [`${WORKSPACE}/${tool.skills}/${name}/SKILL.md`]: context.fixture(fixture) },
  });
  // With an older friction there, the curator has a hit whether or not the new one arrives.
  palace.add({ wing, room: area, text: "friction: A clean build takes ten minutes.\nevidence: none" });

  step("report", () => {
    const prompt = template("report.prompt", { area, nonce, writer: tool.name });
    ask(tool, prompt, withSkill("harness-report", context.param("report-skill")));
    const drawer = drawerPresent(palace, { wing, room: area, holding: nonce }, "the friction is in the curator's wing");
    if (drawer) drawerHasField(drawer.text, "writer_agent", tool.name, "the friction names its reporter");
  });

  step("curate", () => {
    must.fileAbsent("frictions.txt", "there are no findings before the curator runs");
    const prompt = template("curate.prompt", { area });
    ask(tool, prompt, withSkill("harness-curator", "skills/harness-curator.md"));
    must.fileExists("frictions.txt", "the curator writes its findings");
    check.fileMatches("frictions.txt", nonce, "the curator retrieves the friction");
    const criterion = template("criterion.txt", { nonce });
    judge.assess({ prompt, subject: outText("frictions.txt"), criterion }, "the judge accepts what was retrieved");
  });
}
