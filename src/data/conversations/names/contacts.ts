const EMAIL = /[\p{L}\d][\p{L}\d._%+'-]{0,63}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;

/** Digits as people group them in a telephone number. */
const GROUPS = String.raw`\(?\d(?:(?:\) ?| ?\(|[ .-])?\d){6,14}`;
const EXTENSION = / ?(?:x|ext\.? ?)\d{1,5}$/;
const DIGITS = new RegExp(
  String.raw`(?<![\w.,$£€/^])\+?${GROUPS}(?:${EXTENSION.source.slice(0, -1)})?(?!\w|[.,/]\d)`,
  "g",
);
const ENOUGH_DIGITS = /\d(?:[ .()-]{0,2}\d){6}/;

const INTERNATIONAL = /^(?:\+|00)[1-9](?:\D*\d){9,14}$/;
const NORTH_AMERICAN = /^(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([ .-])\d{3}\1)\d{4}$/;
/** No quantity is written with a leading zero, and a list such as 0 1 2 3 has no pair of digits. */
const WITH_TRUNK_ZERO = /^\(?0\d(?:\D*\d){7,10}$/;
const INTRODUCED =
  /\b(?:phone|telephone|tel|mobile|cell|whatsapp|(?:call|text|ring|reach) \w+)(?: number| no)?(?: is| at| on|'s|[:.])* ?$/i;
/** In a lesson "my number is 1234567" may be a sum's result, so this alone needs a telephone number's length. */
const MY_NUMBER = /\b(?:my|her|his|'s) number(?: is|'s|:)* ?$/i;
const [OPERATOR_BEFORE, OPERATOR_AFTER] = [/(?:[=+×*÷<>]|[\d)]) ?$/, /^ ?[=+×*÷<>]/];
const CONTEXT = 40;

/** The text with each e-mail address and telephone number replaced. Arithmetic such as 900-250-1000 = … stays. */
export function replaceContacts(text: string, standIn: (kind: "email" | "phone", found: string) => string): string {
  const rest = text.includes("@") ? text.replace(EMAIL, (address) => standIn("email", address)) : text;
  if (!ENOUGH_DIGITS.test(rest)) return rest;
  return rest.replace(DIGITS, (digits, start: number) => {
    const end = start + digits.length;
    const [before, after] = [rest.slice(Math.max(0, start - CONTEXT), start), rest.slice(end, end + 2)];
    return isPhoneNumber(digits.replace(EXTENSION, ""), before, after)
      ? standIn("phone", digits.replace(/\D/g, ""))
      : digits;
  });
}

function isPhoneNumber(digits: string, before: string, after: string): boolean {
  if (OPERATOR_BEFORE.test(before) || OPERATOR_AFTER.test(after)) return false;
  if (INTRODUCED.test(before)) return true;
  if (MY_NUMBER.test(before) && /^\d{3}-\d{4}$|(?:\D*\d){10}/.test(digits)) return true;
  return [INTERNATIONAL, NORTH_AMERICAN, WITH_TRUNK_ZERO].some((shape) => shape.test(digits));
}
