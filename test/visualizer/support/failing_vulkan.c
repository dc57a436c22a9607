/* Stands in for libvulkan.so.1 and passes every call on to the real one, at REAL_VULKAN. While the current
 * folder has a file with a function's name, that function returns the VkResult in the file. If the file is
 * empty it blocks instead, and makes the file "blocked". */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static VkResult planted(const char *function) {
    for (int fd; (fd = open(function, O_RDONLY)) >= 0; usleep(10000)) {
        char text[32] = "";
        ssize_t size = read(fd, text, sizeof text - 1);
        close(fd);
        if (size > 0) return (VkResult)strtol(text, NULL, 10);
        close(creat("blocked", 0600));
    }
    return VK_SUCCESS;
}

#define FAILING(function, parameters, arguments)                                                             \
    static PFN_##function real_##function;                                                                   \
    static VkResult failing_##function parameters {                                                          \
        VkResult result = planted(#function);                                                                \
        return result ? result : real_##function arguments;                                                  \
    }

FAILING(vkQueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence),
        (queue, count, submits, fence))
FAILING(vkQueuePresentKHR, (VkQueue queue, const VkPresentInfoKHR *present), (queue, present))
FAILING(vkCreateSwapchainKHR,
        (VkDevice device, const VkSwapchainCreateInfoKHR *info, const VkAllocationCallbacks *allocator,
         VkSwapchainKHR *swapchain),
        (device, info, allocator, swapchain))
FAILING(vkAcquireNextImageKHR,
        (VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore, VkFence fence,
         uint32_t *image),
        (device, swapchain, timeout, semaphore, fence, image))

#define REPLACE(function)                                                                                    \
    if (found && strcmp(name, #function) == 0) {                                                             \
        real_##function = (PFN_##function)found;                                                             \
        return (PFN_vkVoidFunction)failing_##function;                                                       \
    }

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr real = dlsym(dlopen(getenv("REAL_VULKAN"), RTLD_NOW), "vkGetInstanceProcAddr");
    PFN_vkVoidFunction found = real(instance, name);
    REPLACE(vkQueueSubmit)
    REPLACE(vkQueuePresentKHR)
    REPLACE(vkCreateSwapchainKHR)
    REPLACE(vkAcquireNextImageKHR)
    return found;
}
