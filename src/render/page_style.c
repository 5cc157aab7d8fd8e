/* The HTML page's style sheet. */
#include "render/markup.h"

#define PAGE_MARGINS 32

static const char *const rules[] = {
    ":root{color-scheme:light dark;--ink:#1c2128;--soft:#59636e;--paper:#fff;--panel:#f4f6f8;"
    "--rule:#dde2e7;--bad:#b3380c;--good:#0b7557;--notice:#8a5a00;--accent:#2f7ed8}",
    "@media screen and (prefers-color-scheme:dark){:root{--ink:#e6edf3;--soft:#9da7b3;"
    "--paper:#0f1318;--panel:#1a2029;--rule:#2d3540;--bad:#ff9d76;--good:#5fd4ae;"
    "--notice:#e9bd5a}}",
    "*{box-sizing:border-box;print-color-adjust:exact;-webkit-print-color-adjust:exact}",
    "body{margin:0 auto;max-width:992px;padding:40px 16px;background:var(--paper);"
    "color:var(--ink);font:16px/1.5 system-ui,-apple-system,'Segoe UI',Roboto,sans-serif;"
    "overflow-wrap:break-word}",
    "h1{font-size:28px;line-height:1.3;font-weight:650;letter-spacing:-.01em;margin:10px 0 16px}",
    "h1 span{display:block;margin-top:6px;font-size:17px;font-weight:400;letter-spacing:0}",
    "h2{font-size:19px;margin:40px 0 8px;padding-top:16px;border-top:1px solid var(--rule)}",
    "p{margin:8px 0;max-width:52em}p.faint{font-size:14px}",
    "header p{color:var(--soft);font-size:14px;margin:2px 0}header p.notice{color:var(--notice)}",
    "header pre{margin:0 0 10px}",
    ".basis{display:inline-block;padding:1px 10px;margin-left:8px;border:1px solid;"
    "border-radius:12px;color:var(--accent);font-weight:600}",
    ".basis.emulated,.basis.imported{color:var(--notice)}",
    "pre,.code{font-family:ui-monospace,Menlo,Consolas,monospace;font-size:13px}",
    "pre{background:var(--panel);padding:10px 12px;border-radius:6px;white-space:pre-wrap;"
    "overflow-wrap:anywhere}",
    ".notes p{border-left:3px solid var(--notice);padding:2px 12px;color:var(--ink);"
    "font-size:15px}",
    "figure{margin:16px 0 24px}figcaption{color:var(--soft);font-size:14px;margin-bottom:8px}",
    "svg{display:block;width:100%;height:auto;fill:currentColor}svg.narrow{display:none}",
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums;"
    "min-width:50%}table.full{width:100%}table+table{margin-top:16px}",
    "th,td{padding:7px 10px;text-align:left;border-bottom:1px solid var(--rule)}",
    "th{color:var(--soft);font-weight:600;font-size:13px;vertical-align:bottom}",
    "tr>:first-child{padding-left:0}.key{font-weight:600}.long{overflow-wrap:anywhere}",
    ".right{text-align:right}td.right,.short{white-space:nowrap}",
    "small{display:block;font-size:12px;color:var(--ink);opacity:.72}",
    ".strong{font-weight:600}.faint{color:var(--soft)}.bad{color:var(--bad)}"
    ".good{color:var(--good)}.notice{color:var(--notice)}td.heat{color:var(--ink)}",
    "td.bars{width:38%;min-width:120px}.bars div{position:relative;height:18px}",
    ".bars b,.bars i,.bars u{position:absolute}",
    ".bars b{top:1px;height:16px;border-radius:2px;background:#2f7ed8;opacity:.6}"
    ".bars.faint b{background:#8b949e}",
    ".bars.bad b{background:#ec6b36;opacity:.8}.bars.good b{background:#1a9e77;opacity:.75}",
    ".bars u{top:-7px;bottom:-8px;border-left:1px solid var(--soft)}",
    ".bars i{top:5px;height:8px;border:solid var(--ink);border-width:0 1px;"
    "background:linear-gradient(var(--ink),var(--ink)) center/100% 2px no-repeat}",
    "@media(min-width:900px){.pane{display:inline-block;vertical-align:top;min-width:47%;"
    "margin-right:2%}.pane table{width:100%}}",
    "@media(max-width:640px){body{padding-top:20px}h1{font-size:21px}h1 "
    "span{font-size:15px}th,td{padding:6px}"
    "table{width:100%}svg.wide{display:none}svg.narrow{display:block;max-width:460px}}",
    "@media print{body{padding:0;font-size:14px}h1{font-size:22px}h2,figcaption{break-after:avoid}"
    "table{font-size:13px}th,td{padding:6px 8px}tr,svg,pre{break-inside:avoid}}",
};

/* In print, the small letters also let a table of the class w5 fit the width. */
static const char *const summary_rules[] = {
    "header pre{font:600 16px/1.4 system-ui,sans-serif;background:none;padding:0;margin:0}",
    "h2{margin-top:24px}figure{margin-bottom:12px}table{width:100%}",
    "@page{size:A4;margin:10mm}",
    "@media print{body{font-size:11px;line-height:1.3}h1{font-size:17px;margin:4px 0}"
    "h1 span,header pre{font-size:12px;margin-top:3px}h2{font-size:13px;margin:7px 0 2px;"
    "padding-top:4px}p{margin:3px 0;max-width:none}header p,p.faint,.notes p,figcaption,table,th,"
    "small,.code,main pre{font-size:10px}figure,figcaption{margin:2px 0}th,td{padding:2px 6px}"
    ".bars div{height:13px;margin-top:-4px}.bars b{top:4px;height:10px}.bars u{top:1px;bottom:-3px}"
    "main pre{padding:4px 8px;margin:3px 0}p:has(+pre){break-after:avoid}"
    ".dense{font-size:10px;line-height:1.2}.dense h1 span,.dense header pre{font-size:11px}"
    ".after-summary{break-before:page}.after-summary+section h2{border:0}}",
};

/* Each follows the table's class. */
static const char *const card_rules[] = {
    ",& tbody{display:block;width:100%;font-size:13px}",
    " thead{display:none}",
    " tr{display:grid;grid-template-columns:repeat(auto-fill,minmax(108px,1fr));gap:6px;"
    "padding:10px 0;"
    "border-bottom:1px solid var(--rule)}",
    " td{border:0;padding:0;text-align:left;white-space:normal;min-width:0;"
    "overflow-wrap:anywhere}",
    " td.heat{padding:2px 4px;border-radius:4px}",
    " td:empty{display:none}",
    " td[data-title]:before{content:attr(data-title);display:block;font:12px/1.4 system-ui,"
    "sans-serif;color:var(--soft)}",
    " td.bars,& td.prose{width:auto;grid-column:1/-1}",
    " td.short:not([data-title]){grid-column:1/-1}",
    " .bars u{top:0;bottom:0}",
};

static const struct {
    const char *name;
    int width; /* the most that such a table needs; 0: more than any page has */
} table_classes[] = {{"w1", 288}, {"w2", 343}, {"w3", 480}, {"w4", 660}, {"w5", 960}, {"w6", 0}};

static void add_card_rules(struct buffer *out, const char *class)
{
    for (size_t i = 0; i < COUNT(card_rules); i++) {
        buffer_format(out, ".%s", class);
        for (const char *at = card_rules[i]; *at; at++)
            if (*at == '&')
                buffer_format(out, ".%s", class);
            else
                buffer_add(out, at, 1);
    }
}

void page_style_add(struct buffer *out, bool has_summary)
{
    for (size_t i = 0; i < COUNT(rules); i++)
        buffer_format(out, "%s\n", rules[i]);
    for (size_t i = 0; has_summary && i < COUNT(summary_rules); i++)
        buffer_format(out, "%s\n", summary_rules[i]);
    for (size_t i = 1; i < COUNT(table_classes); i++) {
        if (table_classes[i].width)
            buffer_format(out, "@media%s(max-width:%dpx){", has_summary ? " screen and " : "",
                          table_classes[i].width + PAGE_MARGINS - 1);
        else
            buffer_add_text(out, "@media all{");
        add_card_rules(out, table_classes[i].name);
        buffer_add_text(out, "}\n");
    }
}

const char *page_style_tone_class(enum tone tone)
{
    static const char *const classes[] = {
        [TONE_PLAIN] = "",   [TONE_STRONG] = " strong", [TONE_FAINT] = " faint",
        [TONE_BAD] = " bad", [TONE_GOOD] = " good",     [TONE_NOTICE] = " notice",
    };

    return classes[tone];
}

const char *page_style_table_class(double width)
{
    size_t i = 0;

    while (table_classes[i].width && width > table_classes[i].width)
        i++;
    return table_classes[i].name;
}
