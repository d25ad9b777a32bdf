import Foundation
import MortalReport
import TestSupport
import Testing

@Suite(.serialized, .enabled(if: Browser.isInstalled, "needs Chromium"))
struct HTMLTests {
  @Test func aReaderFiltersAndFollowsAChainByKeyboard() throws {
    let browser = try Browser()
    try browser.open(Wall.file("leaks", format: "html").absoluteString)
    #expect(try browser.texts("h1, #status") == ["5 findings in LeakyWall", "5 findings"])

    try browser.press("/")
    try browser.type("ONPOST wallscreen")
    let chain = ["WallScreen", "Connection", "closure in WallScreen.open()"]
    #expect(try browser.texts(".loop .holder") == chain)
    #expect(try browser.texts(".break .phrase") == ["captures self"])
    #expect(try browser.texts(".break .here") == ["  connection.onPost = { post in"])

    try browser.press("Enter")
    for holder in chain {
      try browser.press("Tab")
      #expect(try browser.focusedText == holder)
    }
    try browser.press("Escape", "j", "j", "k")
    #expect(try browser.focusedText.contains("WallScreen.swift:8"))
    try browser.press("Tab", "Tab", "Enter")
    #expect(try browser.texts("#status") == ["1 of 5 findings, involving ConnectionShow all"])

    try browser.press("Escape")
    try browser.click("#grades .suspect")
    #expect(try browser.texts(".holder").last == "Clock" && browser.texts(".loop").isEmpty)
    try browser.click("#status button")
    try browser.choose("cycle", in: "#rule")
    try browser.choose("By file", in: "#order")
    #expect(
      try browser.texts("summary .faint") == [
        "Composer.swift:14", "Post.swift:7", "WallScreen.swift:8",
      ])
    try browser.click("#views [value=types]")
    try browser.click("#sort-count")
    #expect(try browser.texts("td").prefix(2) == ["LeakyWall.Post", "100"])
    try browser.click("td button")
    #expect(try browser.texts(".break .phrase") == [".parent"])
    try browser.click(".facts a")
    try eventually("the link is followed") {
      (try? browser.value("document.querySelector('#search').value")) == "684d65d0d6b12891"
    }

    let colours = try ["light", "dark"].map { scheme -> String in
      try browser.prefer(colorScheme: scheme)
      return try browser.value("getComputedStyle(document.body).backgroundColor")
    }
    #expect(colours[0] != colours[1])

    try browser.open(Wall.file("census", format: "html").absoluteString)
    try browser.press("/")
    try browser.type("leakywall.c")
    try browser.click("#sort-type")
    #expect(
      try browser.texts("td:first-child")
        == ["Clock", "Composer", "Connection"].map { "LeakyWall." + $0 })

    try browser.open(Wall.file("why", "Clock", format: "html").absoluteString)
    #expect(try browser.texts("h1") == ["1 × Clock on 1 path in LeakyWall"])
    #expect(try browser.texts(".holder").first == "a repeating timer")
    try browser.open(Wall.file("diff", Wall.snapshot, format: "html").absoluteString)
    #expect(try browser.texts("h1.clean") == ["no growth in LeakyWall"])
    #expect(browser.complaints == [])
  }

  @Test func hostileNamesStayTextInEveryShapeOfFinding() throws {
    let page = try HTMLFormat(sources: Hostile.sources).render(Hostile.report)
    let browser = try Browser()
    try browser.open(page.saved(as: "hostile.html").absoluteString)
    #expect(
      try browser.value("document.title") == "mortal: incomplete, with 6 findings in "
        + Hostile.shown)
    #expect(try browser.texts(".finding").count == 6 && browser.texts(".loop").count == 2)
    #expect(try Set(browser.texts(".holder, .phrase, .fix, #notes li")) == [Hostile.shown])
    #expect(try Set(browser.texts("figcaption")) == [Hostile.file + ":2"])
    #expect(try Set(browser.texts(".here")) == [Hostile.line])
    #expect(try Set(browser.texts(".column")) == ["self"])
    #expect(try browser.texts(".body > .source").count == 1)
    #expect(try browser.texts("li .source").count == 4, "links on one line quote it once")
    #expect(try browser.texts("img, i, b").isEmpty && browser.texts("script").count == 2)
    #expect(browser.complaints == [])
  }

  @Test func ofTenThousandFindingsOnlyAFewAreDrawnAndAllAreFound() throws {
    var report = Report()
    report.sources = SourceSummary()
    report.add(
      (1...10_000).map { number in
        Finding(
          rule: .actionMissing, confidence: .proved, statement: "no method tap\(number)()",
          at: .init(file: "Main.xib", line: number), chain: .path([], to: "tap\(number)"),
          fix: Fix(.init(.reconnect, advice: "add it")))
      })
    let page = try HTMLFormat(sources: Hostile.sources).render(report)
    let browser = try Browser()
    try browser.open(page.saved(as: "many.html").absoluteString)
    let drawn = try browser.texts("h2").count
    #expect(try browser.texts("#status") == ["10,000 findings"] && drawn <= 100)
    try browser.click("#more")
    #expect(try browser.texts("h2").count > drawn)
    try browser.press("/")
    try browser.type("tap9999(")
    #expect(try browser.texts("h2") == ["no method tap9999()"])
    #expect(browser.complaints == [])
  }
}
