// The lines of source around a place.

const keywords =
  "async await case class deinit else extension final for func guard if import in init let nil " +
  "override private return self static struct try unowned var weak while";
const tokens = new RegExp(
  String.raw`(\/\/.*)|("(?:[^"\\]|\\.)*")|(@\w+|\b(?:${keywords.replaceAll(" ", "|")})\b)`, "g");

const placeName = (place) => `${place.file}:${place.line}`;

function coloured(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = match[1] ? "comment" : match[2] ? "string" : "keyword";
    parts.push(text.slice(end, match.index), element("span." + kind, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** A line with the word at a column underlined. */
function pointed(text, column) {
  const word = text.slice(column).match(/^(\w+|.)/u)?.[0] ?? "";
  return [
    ...coloured(text.slice(0, column)), element("span.column", {}, word),
    ...coloured(text.slice(column + word.length)),
  ];
}

function sourceView(place) {
  const file = Object.hasOwn(data.lines, place.file) ? data.lines[place.file] : {};
  const numbers = [-2, -1, 0, 1, 2].map((offset) => place.line + offset)
    .filter((number) => place.line in file && number in file);
  const indent = Math.min(
    ...numbers.map((number) => file[number].search(/\S/)).filter((width) => width >= 0));
  const lines = numbers.map((number) => {
    const [text, isHere] = [file[number].slice(indent), number === place.line];
    const code = isHere && place.column > indent
      ? pointed(text, place.column - 1 - indent) : coloured(text);
    const line = element(isHere ? "span.line.here" : "span.line", {}, element("span", {}, code));
    line.dataset.number = number;
    return line;
  });
  return element(
    "figure.source", {}, element("figcaption", {}, placeName(place)),
    lines.length > 0 && element("pre", {}, lines));
}

