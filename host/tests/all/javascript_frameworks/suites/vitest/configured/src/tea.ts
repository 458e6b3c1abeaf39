export const price: number = 4;
export function order() {
  throw new Error("sold out");
}
