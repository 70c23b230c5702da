// Finding names as people type them: in any case and order, without accents or punctuation, or with a slip.
const wordsOf = (name) =>
  name.normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "").toLowerCase().replaceAll("ß", "ss").match(/\p{N}+|[\p{L}\p{M}]+/gu) ?? [];
const isNumber = (word) => /^\p{N}/u.test(word);

// The fewest letters to add, drop, change or swap, to turn `typed` into the start of `word`.
function slips(typed, word) {
  const rows = [Array.from({ length: word.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= typed.length; i++) {
    const above = rows[i - 1], row = (rows[i] = [i]);
    for (let j = 1; j <= word.length; j++) {
      const swap = i > 1 && j > 1 && typed[i - 1] === word[j - 2] && typed[i - 2] === word[j - 1] ? rows[i - 2][j - 2] : Infinity;
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(typed[i - 1] !== word[j - 1]), swap + 1);
    }
  }
  return least(rows.at(-1));
}

// A number must start one of the name's numbers, so that 12 does not find 312.
const hasWord = (words, typed) =>
  isNumber(typed)
    ? words.some((word) => word.startsWith(typed) || word.replace(/^0+/, "").startsWith(typed))
    : words.join("").includes(typed);

function slipsIn(words, typed) {
  if (hasWord(words, typed)) return 0;
  const allowed = isNumber(typed) || typed.length < 4 ? 0 : typed.length < 8 ? 1 : 2;
  const fewest = allowed ? least(words.map((word) => slips(typed, word))) : Infinity;
  return fewest <= allowed ? fewest : Infinity;
}

// The places of the names that match, each with a distance to sort by. Slips count only if nothing else is found.
function search(names, wanted) {
  const typed = wordsOf(wanted), phrase = typed.join(" ");
  const within = (distanceOf) =>
    names.map((name, place) => ({ place, distance: distanceOf(name) })).filter(({ distance }) => distance < Infinity);
  const hits = within((name) => {
    if (!wanted || name === wanted) return 0;
    if (!typed.length) return name.includes(wanted) ? 2 : Infinity;
    const words = wordsOf(name);
    return words.join(" ") === phrase ? 1 : typed.every((each) => hasWord(words, each)) ? 2 : Infinity;
  });
  if (hits.length || !typed.length) return { hits, isNear: false };
  const near = within((name) => {
    const words = wordsOf(name);
    return name.toLowerCase().includes(wanted.toLowerCase()) ? 0 : sum(typed.map((each) => slipsIn(words, each)));
  });
  return { hits: near, isNear: near.length > 0 };
}
