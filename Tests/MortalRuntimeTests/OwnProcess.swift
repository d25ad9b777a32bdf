import Foundation

@testable import MortalImage
@testable import MortalLinux
@testable import MortalRuntime

/// Reads the test process itself, where the runtime can be asked for the right answers.
enum OwnProcess {
  /// Copies this process. Metadata that the runtime makes later is not in the copy.
  static func reflection() throws -> Reflection {
    let process = try ProcessFreezer.freeze(
      getpid(), threads: [], ending: .exited(0), isFork: false, budget: .findingLeaks)
    return Reflection(memory: process.memory, images: process.images)
  }

  static func metadata(of type: Any.Type) -> Address { unsafeBitCast(type, to: Address.self) }
}
