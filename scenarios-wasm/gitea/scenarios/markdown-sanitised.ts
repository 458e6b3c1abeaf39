import { check, must } from "tapgate";
import { account } from "./support.ts";

export default function (): void {
  const text = '**strong** <script>alert(1)</script> <img src="x" onerror="alert(2)"> [link](javascript:alert(3))';

  const rendered = account("ann").api.post("/markdown", { json: { text, mode: "gfm" } });
  must.status(rendered, 200);

  check.contains(rendered.text(), "<strong>strong</strong>", "formatting is kept");
  for (const unsafe of ["<script", "onerror", 'href="javascript:']) check.lacks(rendered.text(), unsafe);
}
