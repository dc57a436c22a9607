/* The device, the swapchain and the frame. One picture is in flight at a time: pictures are drawn only on
 * change, so latency matters more than throughput. */
#include "window/vulkan.h"

#include <string.h>

enum { MOST = 32 }; /* devices, queue families or swapchain images */

enum { LONGEST_WAIT = 100 * 1000 * 1000 }; /* ns; after that the window takes input, and tries again */
enum { MOST_REFUSALS = 100 }; /* of new swapchains in a row, for a window whose size stays the same */

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    size_t size;
} host_buffer;

typedef struct {
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore drawn;
} target;

struct rr_vulkan {
    VkInstance instance;
    VkPhysicalDevice candidates[MOST];
    uint32_t candidate_count;
    VkSurfaceKHR surface;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice device;
    VkQueue queue;
    VkSurfaceFormatKHR format;
    rr_vulkan_pipeline pipeline;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence finished;
    VkSemaphore acquired;
    host_buffer quads, atlas;
    uint64_t atlas_version;

    VkSwapchainKHR swapchain;
    VkExtent2D extent, asked;
    target targets[MOST];
    bool outdated;
    int refusals;
};

static const VkSemaphoreCreateInfo semaphore_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};

/* An integrated GPU is plenty, is usually the one that drives the screen, and spares the battery. */
static int preference(VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return 1;
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 3 : 2;
}

/* Of the instance, if `device` is null. */
static bool offers(VkPhysicalDevice device, const char *extension) {
    uint32_t count = 1024;
    VkExtensionProperties *all = rr_alloc(count * sizeof *all);
    VkResult result = device ? vkEnumerateDeviceExtensionProperties(device, NULL, &count, all)
                             : vkEnumerateInstanceExtensionProperties(NULL, &count, all);
    bool found = false;
    for (uint32_t i = 0; result >= 0 && i < count; i++) found |= strcmp(all[i].extensionName, extension) == 0;
    free(all);
    return found;
}

static VkResult create_instance(rr_vulkan *v, const char **needed, uint32_t count) {
    enum { ENUMERATE_PORTABILITY = 1 }; /* older headers lack the name */
    const char *extensions[MOST] = {0};
    for (uint32_t i = 0; i < count && i < MOST - 2; i++) extensions[i] = needed[i];
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .enabledExtensionCount = RR_MIN(count, MOST - 2),
                                     .ppEnabledExtensionNames = extensions};
    /* Without these the loader hides MoltenVK, which is all that a Mac has. */
    if (offers(VK_NULL_HANDLE, "VK_KHR_portability_enumeration")) {
        instance.flags = ENUMERATE_PORTABILITY;
        extensions[instance.enabledExtensionCount++] = "VK_KHR_portability_enumeration";
        extensions[instance.enabledExtensionCount++] = "VK_KHR_get_physical_device_properties2";
    }
    return vkCreateInstance(&instance, NULL, &v->instance);
}

rr_vulkan *rr_vulkan_new(const char **extensions, uint32_t count, bool allow_software, rr_error *error) {
    if (volkInitialize() != VK_SUCCESS) {
        rr_fail(error, "Vulkan is not installed (Debian package libvulkan1); try --renderer sdl");
        return NULL;
    }
    rr_vulkan *v = rr_alloc(sizeof *v);
    uint32_t found = 0;
    if (create_instance(v, extensions, count) == VK_SUCCESS) {
        volkLoadInstance(v->instance);
        found = MOST;
        if (vkEnumeratePhysicalDevices(v->instance, &found, v->candidates) < 0) found = 0;
        for (uint32_t i = 0; i < found; i++)
            if (allow_software || preference(v->candidates[i]) > 1)
                v->candidates[v->candidate_count++] = v->candidates[i];
    }
    if (v->candidate_count > 0) return v;
    rr_vulkan_free(v);
    rr_fail(error, found ? "Vulkan has no GPU here, only a software device"
                         : "Vulkan has no driver (Debian package mesa-vulkan-drivers); try --renderer sdl");
    return NULL;
}

void rr_vulkan_describe(const rr_vulkan *vulkan, rr_buffer *out) {
    VkPhysicalDevice best = vulkan->candidates[0];
    for (uint32_t i = 1; i < vulkan->candidate_count; i++)
        if (preference(vulkan->candidates[i]) > preference(best)) best = vulkan->candidates[i];
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(best, &properties);
    rr_buffer_string(out, properties.deviceName);
}

VkInstance rr_vulkan_instance(const rr_vulkan *vulkan) {
    return vulkan->instance;
}

static void consider(rr_vulkan *v, VkPhysicalDevice device) {
    VkQueueFamilyProperties families[MOST];
    uint32_t count = MOST;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t family = 0; family < count; family++) {
        VkBool32 presents = VK_FALSE;
        vkGetPhysicalDeviceSurfaceSupportKHR(device, family, v->surface, &presents);
        if (!presents || !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) continue;
        if (v->physical && preference(v->physical) >= preference(device)) return;
        v->physical = device;
        v->family = family;
    }
}

/* Not an sRGB format: the rasterizer blends the stored values, and both must give one picture. */
static VkResult choose_format(rr_vulkan *v) {
    uint32_t count = 0;
    RR_VK_TRY(vkGetPhysicalDeviceSurfaceFormatsKHR(v->physical, v->surface, &count, NULL));
    VkSurfaceFormatKHR *formats = rr_alloc((count + 1) * sizeof *formats);
    VkResult result = vkGetPhysicalDeviceSurfaceFormatsKHR(v->physical, v->surface, &count, formats);
    v->format = formats[0];
    for (uint32_t i = count; i-- > 0;)
        if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM || formats[i].format == VK_FORMAT_R8G8B8A8_UNORM)
            v->format = formats[i];
    free(formats);
    return result;
}

static void destroy_buffer(rr_vulkan *v, host_buffer *b) {
    vkDestroyBuffer(v->device, b->buffer, NULL);
    vkFreeMemory(v->device, b->memory, NULL);
    *b = (host_buffer){0};
}

static VkResult create_buffer(rr_vulkan *v, host_buffer *b, size_t size, VkBufferUsageFlags usage) {
    destroy_buffer(v, b);
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    RR_VK_TRY(vkCreateBuffer(v->device, &buffer, NULL, &b->buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offers;
    vkGetBufferMemoryRequirements(v->device, b->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(v->physical, &offers);
    /* The specification promises every buffer such a type. */
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (offers.memoryTypes[type].propertyFlags & wanted) != wanted)
        type++;
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = type};
    RR_VK_TRY(vkAllocateMemory(v->device, &memory, NULL, &b->memory));
    RR_VK_TRY(vkBindBufferMemory(v->device, b->buffer, b->memory, 0));
    b->size = size;
    return vkMapMemory(v->device, b->memory, 0, size, 0, &b->mapped);
}

static VkResult create_device(rr_vulkan *v) {
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = v->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extensions[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME, "VK_KHR_portability_subset"};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = offers(v->physical, extensions[1]) ? 2 : 1,
                                 .ppEnabledExtensionNames = extensions};
    RR_VK_TRY(vkCreateDevice(v->physical, &device, NULL, &v->device));
    vkGetDeviceQueue(v->device, v->family, 0, &v->queue);
    RR_VK_TRY(choose_format(v));
    RR_VK_TRY(create_buffer(v, &v->atlas, sizeof((rr_atlas *)0)->pixels, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
    RR_VK_TRY(rr_vulkan_pipeline_create(&v->pipeline, v->device, v->format.format, v->atlas.buffer));
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = v->family};
    RR_VK_TRY(vkCreateCommandPool(v->device, &pool, NULL, &v->pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = v->pool,
                                            .commandBufferCount = 1};
    RR_VK_TRY(vkAllocateCommandBuffers(v->device, &commands, &v->commands));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    RR_VK_TRY(vkCreateFence(v->device, &fence, NULL, &v->finished));
    return vkCreateSemaphore(v->device, &semaphore_info, NULL, &v->acquired);
}

bool rr_vulkan_attach(rr_vulkan *vulkan, VkSurfaceKHR surface, rr_error *error) {
    vulkan->surface = surface;
    for (uint32_t i = 0; i < vulkan->candidate_count; i++) consider(vulkan, vulkan->candidates[i]);
    if (!vulkan->physical)
        return rr_fail(error, "no Vulkan device can draw on this display; try --renderer sdl");
    VkResult result = create_device(vulkan);
    return result >= 0 || rr_fail(error, "Vulkan cannot start (VkResult %d); try --renderer sdl", result);
}

static void destroy_swapchain(rr_vulkan *v) {
    vkDeviceWaitIdle(v->device);
    for (target *t = v->targets; t < v->targets + MOST; t++) {
        vkDestroyFramebuffer(v->device, t->framebuffer, NULL);
        vkDestroyImageView(v->device, t->view, NULL);
        vkDestroySemaphore(v->device, t->drawn, NULL);
        *t = (target){0};
    }
    vkDestroySwapchainKHR(v->device, v->swapchain, NULL);
    v->swapchain = VK_NULL_HANDLE;
}

static VkResult create_target(rr_vulkan *v, target *t, VkImage image) {
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = v->format.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    RR_VK_TRY(vkCreateImageView(v->device, &view, NULL, &t->view));
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = v->pipeline.pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &t->view,
                                           .width = v->extent.width,
                                           .height = v->extent.height,
                                           .layers = 1};
    RR_VK_TRY(vkCreateFramebuffer(v->device, &framebuffer, NULL, &t->framebuffer));
    return vkCreateSemaphore(v->device, &semaphore_info, NULL, &t->drawn);
}

/* On Wayland, FIFO waits until the compositor wants a picture, and of a hidden window it wants none. */
static VkPresentModeKHR present_mode(const rr_vulkan *v) {
    VkPresentModeKHR modes[MOST];
    uint32_t count = MOST;
    if (vkGetPhysicalDeviceSurfacePresentModesKHR(v->physical, v->surface, &count, modes) < 0) count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR) return modes[i];
    return VK_PRESENT_MODE_FIFO_KHR;
}

/* Leaves no swapchain if the window has no area. */
static VkResult create_swapchain(rr_vulkan *v) {
    destroy_swapchain(v);
    VkSurfaceCapabilitiesKHR can;
    RR_VK_TRY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(v->physical, v->surface, &can));
    v->extent = can.currentExtent.width == UINT32_MAX ? v->asked : can.currentExtent;
    if (v->extent.width == 0 || v->extent.height == 0) return VK_SUCCESS;
    VkSwapchainCreateInfoKHR swapchain = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                          .surface = v->surface,
                                          .minImageCount = can.minImageCount,
                                          .imageFormat = v->format.format,
                                          .imageColorSpace = v->format.colorSpace,
                                          .imageExtent = v->extent,
                                          .imageArrayLayers = 1,
                                          .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                          .preTransform = can.currentTransform,
                                          .compositeAlpha =
                                              can.supportedCompositeAlpha &
                                              -can.supportedCompositeAlpha, /* opaque is the lowest */
                                          .presentMode = present_mode(v),
                                          .clipped = VK_TRUE};
    RR_VK_TRY(vkCreateSwapchainKHR(v->device, &swapchain, NULL, &v->swapchain));
    VkImage images[MOST];
    uint32_t count = 0;
    RR_VK_TRY(vkGetSwapchainImagesKHR(v->device, v->swapchain, &count, NULL));
    if (count > MOST) return VK_ERROR_TOO_MANY_OBJECTS;
    RR_VK_TRY(vkGetSwapchainImagesKHR(v->device, v->swapchain, &count, images));
    for (uint32_t i = 0; i < count; i++) RR_VK_TRY(create_target(v, &v->targets[i], images[i]));
    v->outdated = false;
    return VK_SUCCESS;
}

static VkResult upload(rr_vulkan *v, const rr_draw_list *list) {
    size_t size = list->quads.count * sizeof(rr_quad);
    if (size >= v->quads.size)
        RR_VK_TRY(create_buffer(v, &v->quads, size * 2 + 4096, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT));
    memcpy(v->quads.mapped, list->quads.items, size);
    if (v->atlas_version != list->atlas->version) memcpy(v->atlas.mapped, list->atlas->pixels, v->atlas.size);
    v->atlas_version = list->atlas->version;
    return VK_SUCCESS;
}

static VkResult record(rr_vulkan *v, const target *t, uint32_t quads) {
    RR_VK_TRY(vkResetCommandPool(v->device, v->pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    RR_VK_TRY(vkBeginCommandBuffer(v->commands, &begin));
    VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = v->pipeline.pass,
                                  .framebuffer = t->framebuffer,
                                  .renderArea = {.extent = v->extent},
                                  .clearValueCount = 1,
                                  .pClearValues = &(VkClearValue){.color = {.float32 = {0, 0, 0, 1}}}};
    float size[2] = {(float)v->extent.width, (float)v->extent.height};
    vkCmdBeginRenderPass(v->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(v->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, v->pipeline.pipeline);
    vkCmdSetViewport(v->commands, 0, 1, &(VkViewport){0, 0, size[0], size[1], 0, 1});
    vkCmdSetScissor(v->commands, 0, 1, &pass.renderArea);
    vkCmdBindDescriptorSets(v->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, v->pipeline.layout, 0, 1,
                            &v->pipeline.set, 0, NULL);
    vkCmdPushConstants(v->commands, v->pipeline.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof size, size);
    vkCmdBindVertexBuffers(v->commands, 0, 1, &v->quads.buffer, &(VkDeviceSize){0});
    vkCmdDraw(v->commands, 4, quads, 0, 0);
    vkCmdEndRenderPass(v->commands);
    return vkEndCommandBuffer(v->commands);
}

static VkResult draw(rr_vulkan *v, const rr_draw_list *list) {
    VkResult result = vkWaitForFences(v->device, 1, &v->finished, VK_TRUE, LONGEST_WAIT);
    if (result != VK_SUCCESS) return result;
    VkExtent2D asked = {(uint32_t)list->width, (uint32_t)list->height};
    bool resized = asked.width != v->asked.width || asked.height != v->asked.height;
    if (resized) v->refusals = 0;
    if (!v->swapchain || v->outdated || resized) {
        v->asked = asked;
        RR_VK_TRY(create_swapchain(v));
        if (!v->swapchain) return VK_SUCCESS;
    }
    RR_VK_TRY(upload(v, list));
    uint32_t image = 0;
    result =
        vkAcquireNextImageKHR(v->device, v->swapchain, LONGEST_WAIT, v->acquired, VK_NULL_HANDLE, &image);
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR) return result;
    const target *t = &v->targets[image];
    RR_VK_TRY(record(v, t, (uint32_t)list->quads.count));
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &v->acquired,
                           .pWaitDstStageMask =
                               &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT},
                           .commandBufferCount = 1,
                           .pCommandBuffers = &v->commands,
                           .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &t->drawn};
    RR_VK_TRY(vkResetFences(v->device, 1, &v->finished));
    RR_VK_TRY(vkQueueSubmit(v->queue, 1, &submit, v->finished));
    VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &t->drawn,
                                .swapchainCount = 1,
                                .pSwapchains = &v->swapchain,
                                .pImageIndices = &image};
    return vkQueuePresentKHR(v->queue, &present);
}

bool rr_vulkan_show(rr_vulkan *vulkan, const rr_draw_list *list, bool *stale, rr_error *error) {
    VkResult result = draw(vulkan, list);
    bool refused = result == VK_ERROR_OUT_OF_DATE_KHR;
    vulkan->refusals = refused ? vulkan->refusals + 1 : 0;
    *stale = (refused && vulkan->refusals < MOST_REFUSALS) || result == VK_TIMEOUT || result == VK_NOT_READY;
    if (refused || result == VK_SUBOPTIMAL_KHR) vulkan->outdated = true;
    return result >= 0 || *stale || rr_fail(error, "Vulkan cannot draw (VkResult %d)", result);
}

void rr_vulkan_free(rr_vulkan *vulkan) {
    if (!vulkan) return;
    if (vulkan->device) {
        destroy_swapchain(vulkan);
        destroy_buffer(vulkan, &vulkan->quads);
        destroy_buffer(vulkan, &vulkan->atlas);
        rr_vulkan_pipeline_destroy(&vulkan->pipeline, vulkan->device);
        vkDestroySemaphore(vulkan->device, vulkan->acquired, NULL);
        vkDestroyFence(vulkan->device, vulkan->finished, NULL);
        vkDestroyCommandPool(vulkan->device, vulkan->pool, NULL);
        vkDestroyDevice(vulkan->device, NULL);
    }
    if (vulkan->surface) vkDestroySurfaceKHR(vulkan->instance, vulkan->surface, NULL);
    if (vulkan->instance) vkDestroyInstance(vulkan->instance, NULL);
    free(vulkan);
}
