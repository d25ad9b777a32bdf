import MortalTesting
import Testing

@testable import Mortal

@Suite struct ModelTests {
  /// Unoptimised code is slow, so it runs fewer programs.
  private static let seeds = 0..<(_isDebugAssertConfiguration() ? 100 : 300)

  /// After each step, a consumer must be alive just if one of its callbacks can still run.
  private func run(seed: Int) throws -> RandomProgram {
    var program = RandomProgram(seed: seed)
    for step in 0..<80 {
      program.step()
      let disagreement = program.disagreement()
      try #require(disagreement == nil, "step \(step)")
    }
    for ending in program.endings {
      ending(&program)
      let disagreement = program.disagreement()
      try #require(disagreement == nil, "while winding up")
    }
    return program
  }

  @Test(arguments: seeds) func aRandomProgramAgreesWithTheModelAndLeavesNothingAlive(seed: Int)
    throws
  {
    var program = try run(seed: seed)
    #expect(program.probe.alive == 0)
    #expect(program.consumers.allSatisfy { $0.consumer == nil })

    expectNoLeaks(within: .zero) {
      for cell in program.tokens.map(\.token.cell) + program.futures.map(\.future.cell)
      where cell !== Cell.immortal && cell !== Cell.succeeded { trackForLeaks(cell) }
      program.forgetEverything()
    }
  }

  @Test func theProgramsDoFreeConsumersWhoseFuturesAreStillLive() throws {
    let earlyReleases = try (0..<20).map { try run(seed: $0).earlyReleases }
    #expect(earlyReleases.reduce(0, +) >= 5)
  }
}
