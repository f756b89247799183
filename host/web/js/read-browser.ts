export async function read(url: URL): Promise<BufferSource> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.arrayBuffer();
  } catch (cause) {
    throw new Error(`cannot download ${url}: ${(cause as Error).message}`, { cause });
  }
}
