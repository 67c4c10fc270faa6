// Prints a page where there's no window to scroll.
#include "base/bits.h"
#include "view/pages.h"

void page_render(const Page *page, Viewer *viewer, int width, size_t rows, Styled *out)
{
    if (page->render) {
        page->render(viewer, width, out);
        return;
    }
    size_t count = page->count(viewer, width);
    size_t heading = MIN(page->heading_rows, count);
    for (size_t row = 0; row < heading; row++)
        page->render_row(viewer, width, row, out);
    rows = MIN(rows, count - heading);
    int64_t home = page->home ? page->home(viewer, width) : 0;
    size_t first = MIN((size_t)MAX(home - (int64_t)rows / 3, (int64_t)heading), count - rows);
    for (size_t row = first; row < first + rows; row++)
        page->render_row(viewer, width, row, out);
}
