/* Draws lists with Vulkan 1.0: one instanced draw call a picture. volk loads Vulkan when it is first needed,
 * so the program also starts on a machine that has none. */
#ifndef RR_WINDOW_VULKAN_H
#define RR_WINDOW_VULKAN_H

#include <volk.h>

#include "base/buffer.h"
#include "base/error.h"
#include "draw/list.h"

typedef struct rr_vulkan rr_vulkan;

/* NULL if there is no device. One that is really the CPU counts only with `allow_software`. */
rr_vulkan *rr_vulkan_new(const char **extensions, uint32_t count, bool allow_software, rr_error *error);

/* Appends the name of the best device. */
void rr_vulkan_describe(const rr_vulkan *vulkan, rr_buffer *out);

VkInstance rr_vulkan_instance(const rr_vulkan *vulkan);

/* Takes over the surface, and picks the best device that can draw on it. */
bool rr_vulkan_attach(rr_vulkan *vulkan, VkSurfaceKHR surface, rr_error *error);

/* Sets `stale` if the window changed meanwhile or was not ready, so that the picture must be shown again. */
bool rr_vulkan_show(rr_vulkan *vulkan, const rr_draw_list *list, bool *stale, rr_error *error);

void rr_vulkan_free(rr_vulkan *vulkan);

/* The parts that never change, from window/vulkan_pipeline.c. */
typedef struct {
    VkRenderPass pass;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} rr_vulkan_pipeline;

/* Destroy it after a failure too. */
VkResult rr_vulkan_pipeline_create(rr_vulkan_pipeline *p, VkDevice device, VkFormat format, VkBuffer atlas);
void rr_vulkan_pipeline_destroy(const rr_vulkan_pipeline *p, VkDevice device);

/* Returns from a function that gives a VkResult, if the call fails. */
#define RR_VK_TRY(call)                                                                                      \
    do {                                                                                                     \
        VkResult tried = (call);                                                                             \
        if (tried < 0) return tried;                                                                         \
    } while (0)

#endif
