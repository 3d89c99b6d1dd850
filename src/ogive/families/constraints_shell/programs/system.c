/* The compiled form of system.py. SLOT is the room for a system's data, which is written in afterwards. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LONGEST 65000

__attribute__((used)) static const char data[SLOT] = "@SYSTEM@";
static char line[LONGEST + 1];
static size_t length;

static void add(const char *text) {
    while (*text && length < LONGEST) line[length++] = *text++;
}

static int read_request(int count, char **words) {
    int from_file = count == 2 && !strcmp(words[0], "load") && words[1][strspn(words[1], " \t\r\n")] != '{';
    for (int i = 0; i < count - from_file; i++) add(words[i]), add(" ");
    if (from_file) {
        FILE *file = strcmp(words[1], "-") ? fopen(words[1], "rb") : stdin;
        if (!file) return perror(words[1]), 0;
        length += fread(line + length, 1, LONGEST - length, file);
    }
    for (size_t i = 0; i < length; i++)
        if (line[i] == '\n') line[i] = ' ';
    line[length++] = '\n';
    return 1;
}

int main(int argc, char **argv) {
    if (!read_request(argc - 1, argv + 1)) return 1;
    struct sockaddr_un address = {AF_UNIX, "/run/system.sock"};
    int service = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(service, (struct sockaddr *)&address, sizeof address)) return perror(argv[0]), 1;
    for (ssize_t sent = 0, more; sent < (ssize_t)length; sent += more)
        if ((more = write(service, line + sent, length - sent)) < 0) return perror(argv[0]), 1;
    FILE *reply = fdopen(service, "r");
    int status = getc(reply) != '0';
    FILE *out = status ? stderr : stdout;
    for (int c; (c = getc(reply)) != EOF && c != '\n';) putc(c == '\t' ? '\n' : c, out);
    putc('\n', out);
    return status;
}
