export * from "./counter.js";
export enum Colour {
  Red,
  Green = "green",
}
export interface Shape {
  sides: number;
}
export default class Square implements Shape {
  constructor(readonly side: number, public sides = 4) {}
}
