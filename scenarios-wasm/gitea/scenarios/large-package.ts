import { check, http, must, sign } from "tapgate";
import { tenant } from "./support.ts";

export default function (): void {
  const ann = tenant("ann");
  const web = http.surface("web", { headers: ann.headers });
  const file = `/api/packages/${ann.name}/generic/image/1.0.0/disk.img`;
  const contents = new Uint8Array(48 << 20).fill(0xa5);

  must.status(web.put(file, { body: contents }), 201);

  check.equal(sign.digest("sha256", web.get(file).bytes()), sign.digest("sha256", contents), "every byte is kept");
}
