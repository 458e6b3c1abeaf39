// Pillar 2. The reader is never told the nonce, and has a sidecar of its own: only the volume can carry it over.
import { context, docker, must, step } from "tapgate";
import { drawerHasField, drawerPresent, Palace } from "../lib/palace.ts";
import { template } from "../lib/template.ts";
import { ask, outText, toolNamed } from "../lib/tools.ts";

export default function () {
  const writer = toolNamed();
  const reader = toolNamed(context.param("reader-of")[writer.name]);
  must.notEqual(reader.name, writer.name, "the reader is another tool");
  const [wing, room, nonce] = ["cross-tool", "handover", context.unique("nonce")];
  const store = docker.volume();
  const openPalace = () => new Palace(store, context.param("palace-path"));

  step(`${writer.name} writes`, () => {
    const palace = openPalace();
    const prompt = template("write.prompt", { wing, room, nonce, writer: writer.name });
    ask(writer, prompt, { files: palace.announceTo(writer) });
    const drawer = drawerPresent(palace, { wing, room, holding: nonce }, "the drawer is in the store");
    if (drawer) drawerHasField(drawer.text, "writer_agent", writer.name, "the drawer names its writer");
    palace.stop();
  });

  step(`${reader.name} reads`, () => {
    must.fileAbsent("found.txt", "nothing is found before the reader runs");
    ask(reader, template("read.prompt", { wing }), { files: openPalace().announceTo(reader) });
    must.fileMatches("found.txt", nonce, "the reader finds the drawer");
    drawerHasField(outText("found.txt"), "writer_agent", writer.name, "the reader sees who wrote it");
  });
}
