/** Text from a command line, which becomes a number, a flag or a list where the parameter takes no text. */
export class ArgumentText {
  constructor(readonly text: string) {}
}
