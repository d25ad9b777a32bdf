import MortalReport
import Testing

@Suite struct TrendTests {
  private func trend(ofKilobytes amounts: [Int]) -> Trend {
    Trend(amounts.enumerated().map { Trend.Point(round: $0, amount: $1 << 10) })
  }

  @Test(arguments: [
    [0, 1, 2], [900, 10, 11, 12], [0, 32, 64, 128, 128, 256, 256, 256, 256, 512],
    [0, 100, 90, 160, 150, 230, 210, 300, 290, 370],
  ])
  func aLeakKeepsGrowing(kilobytes: [Int]) { #expect(trend(ofKilobytes: kilobytes).keepsGrowing) }

  @Test(arguments: [
    [0, 500, 500, 500], [0, 100, 200, 300, 400, 500, 500], [0, 0, 0, 0, 0, 900],
    [0, 100, 20, 130, 10, 90, 160], [5, 5, 6, 6, 7, 7, 8],
  ])
  func warmingUpAndNoiseDoNot(kilobytes: [Int]) {
    #expect(!trend(ofKilobytes: kilobytes).keepsGrowing)
  }

  @Test func theRateLeavesOutTheFirstRound() {
    #expect(trend(ofKilobytes: [0, 900, 910, 920]).rate == 10 << 10)
  }
}
