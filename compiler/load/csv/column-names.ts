// Nothing in a file marks its header, and a row of plain words may be either. These are the signs that a cell names a
// column. A first row with none of them is not taken for a header on trust.
import { isBlank } from "./cells.js";

/** Words that often name a column and seldom are its value, in English and then in other languages. */
const COMMON_NAMES = new Set(
  `id key code name surname forename firstname lastname username nickname title label description desc detail text word term
  value type kind category class group tag status state stage level grade rank tier segment note comment remark reason
  message subject topic question answer field column attribute property item product article part sku brand model make
  maker manufacturer supplier vendor customer client user person employee staff member owner manager author artist
  student teacher player contact company business organisation organization department dept division team role job
  position occupation account store shop branch site office location place address street city town county district
  province region area zone territory market country nation nationality continent capital language currency email mail
  phone url date day weekday month year quarter period season time gender sex color colour size unit source channel
  medium campaign from to origin destination parent child first last old new before after input output original
  translation symbol abbreviation genre species animal fruit food book film movie album song project task event action
  method priority result metric measure indicator expense cost amount price total number no ref reference
  vorname nachname stadt ort land kunde produkt artikel bezeichnung beschreibung kategorie abteilung firma
  nom prénom ville pays région produit catégorie libellé nombre apellido ciudad país cliente producto categoría nome
  cognome città paese cidade produto naam stad plaats klant namn navn nimi nazwa miasto imię jméno město ad isim şehir
  имя название город страна`.split(/\s+/),
);

/** These make a column's name of whatever comes before them. */
const ENDINGS = ["name", "id", "key", "code", "type", "category", "status", "description", "number", "date", "address"];

const isCommonName = (word: string): boolean =>
  [word, word.replace(/s$/, ""), word.replace(/ies$/, "y")].some((form) => COMMON_NAMES.has(form));

/** Begins as the name of a person, a place or a product does. */
const isCapitalised = (cell: string): boolean => /^\s*\p{Lu}/u.test(cell);
const isInCapitals = (cell: string): boolean => !/\p{Ll}/u.test(cell);

function hasCommonName(cell: string): boolean {
  const words = cell
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/\P{L}+/u)
    .filter(Boolean);
  // United States and Sales Manager are values, where Ship Code and Job Title are names.
  return words.every(isCommonName) || ENDINGS.includes(words.at(-1) ?? "");
}

/** Whether a cell of the first row shows itself to be a name, by its words or by being written unlike the values below it. */
export function looksLikeName(cell: string, values: readonly string[]): boolean {
  if (isBlank(cell) || !isCapitalised(cell) || cell.includes("_") || hasCommonName(cell)) return true;
  return values.length > 0 && !values.some((one) => isCapitalised(one) && isInCapitals(one) === isInCapitals(cell));
}
