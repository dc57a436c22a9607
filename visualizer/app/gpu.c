/* For `rrtrace doctor`: names the GPU that the window would use, or says why there is none. */
#include "cli/command.h"
#include "window/vulkan.h"

static int gpu(const rr_command *command, char **arguments) {
    rr_command_parse(command, arguments, &(rr_option){0}, 0, 0);
    rr_error error;
    rr_vulkan *vulkan = rr_vulkan_new(NULL, 0, false, &error);
    if (!vulkan) rr_command_fail(&error);
    rr_buffer name = {0};
    rr_vulkan_describe(vulkan, &name);
    rr_buffer_byte(&name, '\n');
    rr_command_print(&name);
    rr_buffer_free(&name);
    rr_vulkan_free(vulkan);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "gpu", .operands = "", .run = gpu)
