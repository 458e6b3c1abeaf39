// Rounds numbers by their shortest decimal representation, as ICU does.

/** @typedef {{ digits: bigint, exponent: number }} Decimal Its value is `digits` times 10 to the power of `exponent`. */

/**
 * @param {string} text A finite number without a sign.
 * @returns {Decimal}
 */
export function parseDecimal(text) {
  const [, integer, fraction = "", exponent = "0"] = /^(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  return { digits: BigInt(integer + fraction), exponent: Number(exponent) - fraction.length };
}

/**
 * Returns the power of ten of the first digit.
 * @param {Decimal} decimal
 */
export function getMagnitude({ digits, exponent }) {
  return digits === 0n ? 0 : String(digits).length + exponent - 1;
}

/**
 * Rounds half away from zero, to a multiple of 10 to the power of `exponent`.
 * @type {(decimal: Decimal, exponent: number) => Decimal}
 */
export function roundDecimal(decimal, exponent) {
  if (decimal.exponent >= exponent) return decimal;
  const divisor = 10n ** BigInt(exponent - decimal.exponent);
  return { digits: (decimal.digits + divisor / 2n) / divisor, exponent };
}

/**
 * Returns the digits before the decimal point, and those after it without trailing zeros.
 * @param {Decimal} decimal
 */
export function splitDecimal({ digits, exponent }) {
  if (exponent >= 0) return { integer: String(digits * 10n ** BigInt(exponent)), fraction: "" };
  const text = String(digits).padStart(1 - exponent, "0");
  return { integer: text.slice(0, exponent), fraction: text.slice(exponent).replace(/0+$/, "") };
}
