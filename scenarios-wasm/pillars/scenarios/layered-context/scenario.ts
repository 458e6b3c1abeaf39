// Pillar 1. The cities are drawn anew each time and are in no prompt, so only the rule files can give the answer.
import { check, context, judge, must } from "tapgate";
import { template } from "../lib/template.ts";
import { ask, outText, toolNamed } from "../lib/tools.ts";

const CITIES = ["Nantes", "Tartu", "Coimbra", "Dunedin", "Matsumoto", "Arequipa", "Kumasi", "Trondheim", "Timisoara"];

export default function () {
  const cities = [...CITIES];
  const draw = () => cities.splice(Math.floor(Math.random() * cities.length), 1)[0];
  const places = { office: draw(), home: draw() };
  const layers = context.param<string[]>("rules").map((name) => [name, template(`rules/${name}`, places)]);
  const [tool, prompt] = [toolNamed(), template("ask.prompt")];

  check.fileAbsent("answer.txt", "there is no answer before the tool runs");
  ask(tool, prompt, { files: tool.rules(Object.fromEntries(layers)) });

  must.fileExists("answer.txt", "the tool writes an answer");
  check.fileMatches("answer.txt", `(?i)\\b${places.home}\\b`, "the answer names the profile's city");
  const criterion = template("criterion.txt", places);
  judge.assess({ prompt, subject: outText("answer.txt"), criterion }, "the judge accepts the answer");
}
