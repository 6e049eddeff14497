// A bar chart of the rows' median times, as SVG. Each row has a linear scale of its own.
const WIDTH = 760;
const LABELS = 200;
const LONGEST_BAR = 490;
const LINE = 22;
const COLOURS = { Ordain: '#1f6feb', Floor: '#b6bdc6', 'Plain sh script': '#b6bdc6' };
const PEER = '#59636e';

const text = (x, y, words, style = '') => `<text x="${x}" y="${y}"${style}>${words}</text>`;

export function chartOf(rows) {
  const parts = [];
  let y = 4;
  for (const { title, series } of rows.filter(({ isCharted }) => isCharted)) {
    const bars = series.filter(({ isAside }) => !isAside).toSorted((a, b) => a.seconds - b.seconds);
    y += LINE;
    parts.push(text(12, y, title, ' font-weight="bold"'));
    for (const { name, seconds } of bars) {
      const length = Math.round((LONGEST_BAR * seconds) / bars.at(-1).seconds);
      y += LINE;
      parts.push(
        text(LABELS - 8, y, name, ' text-anchor="end"'),
        `<rect x="${LABELS}" y="${y - 12}" width="${length}" height="15" fill="${COLOURS[name] ?? PEER}"/>`,
        text(LABELS + length + 6, y, `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`),
      );
    }
    y += LINE / 2;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 8}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    '<title>Median seconds for Ordain, its floor and its peers</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...parts,
    '</svg>\n',
  ].join('\n');
}
