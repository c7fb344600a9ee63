/* A bot for Rummy Tourney. It reads a JSON object from each line of input, and answers with one.
 * Standard error is its log. The lines that it is sent have no spaces, and "type" comes first. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where the value of a key begins. Give the key with its quotes and colon. */
static const char *value(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? found + strlen(key) : "";
}

static int is(const char *line, const char *type) {
    return strncmp(value(line, "\"type\":\""), type, strlen(type)) == 0;
}

int main(void) {
    static char line[1 << 16];
    double joker_points = 50;
    while (fgets(line, sizeof line, stdin)) {
        if (is(line, "game\"")) {
            /* A new game: forget the last one. For randomness, use its "seed". */
            const char *given = value(value(line, "\"params\":"), "\"joker\":");
            joker_points = atof(*given ? given : value(line, "\"joker_points\":"));
        } else if (is(line, "turn\"")) {
            /* Ask for the legal play of greatest weight. A negative weight holds a tile back. */
            const char *comma = "";
            printf("{\"ask\":\"best_play\",\"weights\":{");
            for (const char *tile = value(line, "\"rack\":["); *tile == '"'; comma = ",") {
                int length = (int)strcspn(++tile, "\"");
                printf("%s\"%.*s\":%g", comma, length, tile, *tile == 'j' ? joker_points : atof(tile + 1));
                tile += length + 2;
            }
            puts("}}");
        } else if (is(line, "answer\"")) {
            const char *laid = value(line, "\"laid\":");
            printf("{\"lay\":%.*s]}\n", (int)strcspn(laid, "]"), laid);
        }
        fflush(stdout);
    }
    return 0;
}
