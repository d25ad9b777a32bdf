import Foundation
import TestSupport
import Testing

@testable import MortalLinux

@Suite struct MemoryLimitTests {
  private func room(in memberships: [String], files: [String: String]) throws -> Int? {
    let root = Workspace.newFolder()
    for (name, text) in files {
      let file = root.appending(path: name)
      try FileManager.default.createDirectory(
        at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try Data((text + "\n").utf8).write(to: file)
    }
    return MemoryLimits.room(inGroups: memberships, under: root.path)
  }

  @Test func theTightestGroupOfVersion2Decides() throws {
    let files = [
      "pod/app/memory.max": "max", "pod/app/memory.current": "100",
      "pod/memory.max": "1000", "pod/memory.high": "max", "pod/memory.current": "900",
      "pod/memory.stat": "anon 500\nshmem 100\ninactive_file 200\nactive_file 100",
      "memory.max": "5000", "memory.current": "900",
    ]
    #expect(try room(in: ["0::/pod/app"], files: files) == 400)
  }

  @Test func aNestedGroupOfVersion1IsRead() throws {
    let files = [
      "memory/memory.limit_in_bytes": "9223372036854771712",
      "memory/service/memory.limit_in_bytes": "1000",
      "memory/service/memory.usage_in_bytes": "800",
      "memory/service/memory.stat": "inactive_file 7\ntotal_inactive_file 50",
    ]
    #expect(try room(in: ["5:cpu:/", "4:memory:/service", "0::/"], files: files) == 250)
  }

  @Test func aContainersOwnGroupMayBeMountedAsTheRoot() throws {
    let files = ["memory/memory.limit_in_bytes": "1000", "memory/memory.usage_in_bytes": "300"]
    #expect(try room(in: ["4:cpu,memory:/docker/3f2a"], files: files) == 700)
  }

  @Test func withNoLimitThereIsNoAnswer() throws {
    #expect(try room(in: ["0::/"], files: ["memory.max": "max"]) == nil)
  }
}
