#pragma once

/// Launches a kernel that writes to an address that is not mapped, which spoils the whole CUDA context.
void plant_device_fault();
