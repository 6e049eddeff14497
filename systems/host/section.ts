/** The lines that facts.sh printed under a heading. */
export type Section = (name: string) => readonly string[];
