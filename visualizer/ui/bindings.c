#include "ui/bindings.h"

#include "timeline/fold.h"
#include "ui/input.h"
#include "ui/model/lanes.h"
#include "ui/parts/overlay.h"

/* docs/window.md lists these. */
const rr_binding rr_bindings[] = {
    {"Wheel", "Zoom about the pointer; with Shift, scroll", 0, RR_DO_NOTHING, 0},
    {"Drag", "Pan; with Shift or on the ruler, measure a range", 0, RR_DO_NOTHING, 0},
    {"Click", "Select a span, or open and close a lane", 0, RR_DO_NOTHING, 0},
    {"w  s", "Zoom in and out (also + and -)", 'w', RR_DO_ZOOM, 2},
    {NULL, NULL, '+', RR_DO_ZOOM, 2},
    {NULL, NULL, '=', RR_DO_ZOOM, 2},
    {NULL, NULL, 's', RR_DO_ZOOM, -2},
    {NULL, NULL, '-', RR_DO_ZOOM, -2},
    {"a  d", "Pan left and right", 'a', RR_DO_PAN, -1},
    {NULL, NULL, 'd', RR_DO_PAN, 1},
    {"Page Up  Down", "Scroll the lanes", RR_KEY_PAGE_UP, RR_DO_PAGE, -1},
    {NULL, NULL, RR_KEY_PAGE_DOWN, RR_DO_PAGE, 1},
    {"0  Home", "Show the whole trace", '0', RR_DO_SHOW_ALL, 0},
    {NULL, NULL, RR_KEY_HOME, RR_DO_SHOW_ALL, 0},
    {"z", "Zoom to the selection", 'z', RR_DO_ZOOM_TO_SELECTION, 0},
    {"Space", "Pause, or follow the program again", ' ', RR_DO_PAUSE, 0},
    {"l  End", "Return to live", 'l', RR_DO_GO_LIVE, 0},
    {NULL, NULL, RR_KEY_END, RR_DO_GO_LIVE, 0},
    {"/", "Find by method, class or path", '/', RR_DO_SEARCH, 0},
    {"Enter  n  N", "Go to the next match, or the one before", 'n', RR_DO_STEP, 1},
    {NULL, NULL, 'N', RR_DO_STEP, -1},
    {"Up  Down", "Select the caller, or the longest callee", RR_KEY_UP, RR_DO_MOVE, RR_TO_PARENT},
    {NULL, NULL, RR_KEY_DOWN, RR_DO_MOVE, RR_TO_LONGEST_CHILD},
    {"Left  Right", "Select the sibling before or after", RR_KEY_LEFT, RR_DO_MOVE, RR_TO_PREVIOUS},
    {NULL, NULL, RR_KEY_RIGHT, RR_DO_MOVE, RR_TO_NEXT},
    {"x", "Go to the selected method's slowest call", 'x', RR_DO_SLOWEST, 0},
    {"e", "Explain where the selected call's time went", 'e', RR_DO_EXPLAIN, 0},
    {"t", "Method table and flame graph", 't', RR_DO_TABLE, 0},
    {"f", "Table: calls, samples or allocations", 'f', RR_DO_NEXT_SOURCE, 0},
    {"o  b", "Table: this thread only, or running time only", 'o', RR_DO_THIS_THREAD, 0},
    {NULL, NULL, 'b', RR_DO_RUNNING_ONLY, 0},
    {"g  c", "Fold gem frames, or C calls", 'g', RR_DO_FOLD, RR_FOLD_GEMS},
    {NULL, NULL, 'c', RR_DO_FOLD, RR_FOLD_C},
    {"[  ]", "Close or open all lanes", '[', RR_DO_ALL_LANES, RR_LANE_CLOSED},
    {NULL, NULL, ']', RR_DO_ALL_LANES, RR_LANE_FULL},
    {"r", "Thin rows, for deep stacks", 'r', RR_DO_THIN_ROWS, 0},
    {"m", "Dark or light", 'm', RR_DO_THEME, 0},
    {"i", "Notes, warnings and what was traced", 'i', RR_DO_OVERLAY, RR_OVERLAY_NOTES},
    {NULL, NULL, '?', RR_DO_OVERLAY, RR_OVERLAY_HELP},
    {"Esc", "Close or clear the last thing", RR_KEY_ESCAPE, RR_DO_BACK, 0},
    {"Ctrl+C", "Copy the name, file and line", 0, RR_DO_NOTHING, 0},
    {"Ctrl+S", "Save the range, or the whole trace", 0, RR_DO_NOTHING, 0},
    {"Ctrl+Q", "Close the window", 0, RR_DO_NOTHING, 0},
    {0},
};
