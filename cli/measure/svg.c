#include "cli/measure/svg.h"

#include "cli/util/escape.h"

void svg_begin(FILE *out, double width, double height, const char *title)
{
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f'"
        " viewBox='0 0 %.0f %.0f' role='img'>\n<title>%s</title>\n"
        "<style>text{font:12px sans-serif;fill:#222} .small{font-size:11px}\n"
        ".heading{font-size:14px} .title{font-size:16px} .bold,.heading,.title{font-weight:bold}\n"
        ".middle{text-anchor:middle} .end{text-anchor:end}</style>\n",
        width, height, width, height, title);
    svg_box(out, 0, 0, width, height, "#ffffff");
}

void svg_end(FILE *out)
{
    fputs("</svg>\n", out);
}

void svg_text(FILE *out, double x, double y, const char *classes, const char *text)
{
    fprintf(out, "<text x='%.1f' y='%.1f' class='%s'>", x, y, classes);
    put_xml(out, text);
    fputs("</text>\n", out);
}

void svg_upright_text(FILE *out, double x, double y, const char *classes, const char *text)
{
    fprintf(out, "<g transform='translate(%.1f %.1f) rotate(-90)'>", x, y);
    svg_text(out, 0, 0, classes, text);
    fputs("</g>\n", out);
}

void svg_box(FILE *out, double x, double y, double width, double height, const char *colour)
{
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", x, y, width,
            height, colour);
}
