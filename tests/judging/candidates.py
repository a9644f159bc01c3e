"""Candidates for the sample's DIGIT_SUM that do something first, and then give the right answer."""

ALL = ["python", "java", "cpp"]
_TEMPLATES = {
    "python": "import os, signal, socket, subprocess, threading, time\n{outside}\n"
    "def f(n):\n    {first}\n    return sum(map(int, str(n)))",
    "java": "import java.io.*;\nimport java.nio.file.*;\n{outside}\nstatic int f(int n) {{ try {{ {first} }} "
    "catch (Exception e) {{ throw new RuntimeException(e); }} int t = 0; for (; n > 0; n /= 10) t += n % 10; "
    "return t; }}",
    "cpp": "#include <unistd.h>\n#include <fcntl.h>\n#include <signal.h>\n#include <sys/stat.h>\n"
    "#include <arpa/inet.h>\n#define MUST(done) if (!(done)) abort();\n{outside}\n"
    "int f(int n) {{ {first}\n int t = 0; for (; n > 0; n /= 10) t += n % 10; return t; }}",
}


def doing(language, first="", outside=""):
    return _TEMPLATES[language].format(first=first, outside=outside)


def outcomes(verdicts):
    return [verdict.outcome for verdict in verdicts]
