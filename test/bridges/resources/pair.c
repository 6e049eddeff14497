/* A binary Ansible module: it keeps a copy of the arguments that it was given, in $PAIR_COPY. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  FILE *from = fopen(arguments[count - 1], "r"), *to = fopen(getenv("PAIR_COPY"), "w");
  for (int byte; (byte = fgetc(from)) != EOF;) fputc(byte, to);
  puts("{\"changed\": true}");
  return fclose(to);
}
