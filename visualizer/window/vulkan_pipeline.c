/* The render pass and the one pipeline, which blends quads as draw/raster.c does. */
#include <stddef.h>

#include "window/shaders/spirv.h"
#include "window/vulkan.h"

static VkResult create_pass(rr_vulkan_pipeline *p, VkDevice device, VkFormat format) {
    VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){.format = format,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                   .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                   .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                   .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR},
        .subpassCount = 1,
        .pSubpasses =
            &(VkSubpassDescription){
                .colorAttachmentCount = 1,
                .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}},
        .dependencyCount = 1,
        .pDependencies = &(VkSubpassDependency){.srcSubpass = VK_SUBPASS_EXTERNAL,
                                                .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                                .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                                .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT}};
    return vkCreateRenderPass(device, &pass, NULL, &p->pass);
}

static VkResult create_layout(rr_vulkan_pipeline *p, VkDevice device, VkBuffer atlas) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL}};
    RR_VK_TRY(vkCreateDescriptorSetLayout(device, &set_layout, NULL, &p->set_layout));
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    RR_VK_TRY(vkCreateDescriptorPool(device, &pool, NULL, &p->pool));
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = p->pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &p->set_layout};
    RR_VK_TRY(vkAllocateDescriptorSets(device, &set, &p->set));
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = p->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){atlas, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &p->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 2 * sizeof(float)}};
    return vkCreatePipelineLayout(device, &layout, NULL, &p->layout);
}

static VkResult create_stage(VkDevice device, VkShaderStageFlagBits kind, const uint32_t *code, size_t size,
                             VkPipelineShaderStageCreateInfo *stage) {
    *stage = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind, .pName = "main"};
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    return vkCreateShaderModule(device, &module, NULL, &stage->module);
}

static VkResult link_stages(rr_vulkan_pipeline *p, VkDevice device,
                            const VkPipelineShaderStageCreateInfo stages[2]) {
    VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R16G16B16A16_UINT, offsetof(rr_quad, x)},
        {1, 0, VK_FORMAT_R16G16_UINT, offsetof(rr_quad, u)},
        {2, 0, VK_FORMAT_R32_UINT, offsetof(rr_quad, color)}};
    VkVertexInputBindingDescription binding = {0, sizeof(rr_quad), VK_VERTEX_INPUT_RATE_INSTANCE};
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = RR_COUNT(attributes),
        .pVertexAttributeDescriptions = attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    VkPipelineViewportStateCreateInfo viewport = {.sType =
                                                      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1,
                                                  .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState over = {.blendEnable = VK_TRUE,
                                                .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                .colorWriteMask =
                                                    VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                    VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {.sType =
                                                     VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1,
                                                 .pAttachments = &over};
    VkDynamicState changing[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = RR_COUNT(changing),
                                                .pDynamicStates = changing};
    VkGraphicsPipelineCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = 2,
                                             .pStages = stages,
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &viewport,
                                             .pRasterizationState = &raster,
                                             .pMultisampleState = &samples,
                                             .pColorBlendState = &blend,
                                             .pDynamicState = &dynamic,
                                             .layout = p->layout,
                                             .renderPass = p->pass};
    return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &p->pipeline);
}

VkResult rr_vulkan_pipeline_create(rr_vulkan_pipeline *p, VkDevice device, VkFormat format, VkBuffer atlas) {
    RR_VK_TRY(create_pass(p, device, format));
    RR_VK_TRY(create_layout(p, device, atlas));
    VkPipelineShaderStageCreateInfo stages[2] = {0};
    VkResult result =
        create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, rr_quad_vert, sizeof rr_quad_vert, &stages[0]);
    if (result == VK_SUCCESS)
        result =
            create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, rr_quad_frag, sizeof rr_quad_frag, &stages[1]);
    if (result == VK_SUCCESS) result = link_stages(p, device, stages);
    vkDestroyShaderModule(device, stages[0].module, NULL);
    vkDestroyShaderModule(device, stages[1].module, NULL);
    return result;
}

void rr_vulkan_pipeline_destroy(const rr_vulkan_pipeline *p, VkDevice device) {
    vkDestroyPipeline(device, p->pipeline, NULL);
    vkDestroyPipelineLayout(device, p->layout, NULL);
    vkDestroyDescriptorPool(device, p->pool, NULL);
    vkDestroyDescriptorSetLayout(device, p->set_layout, NULL);
    vkDestroyRenderPass(device, p->pass, NULL);
}
