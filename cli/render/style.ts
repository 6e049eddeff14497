import picocolors from 'picocolors';

export type Style = ReturnType<typeof picocolors.createColors>;

/** Whether the stream is a terminal that can move its cursor. */
export function isScreen(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function styleFor(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return picocolors.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isScreen(stream)));
}
