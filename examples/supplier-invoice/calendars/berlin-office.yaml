# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Calendar
key: berlin-office
spec:
  displayName: Berlin office
  timezone: Europe/Berlin
  workingHours:
    intervals: [{from: "09:00", to: "12:30"}, {from: "13:30", to: "18:00"}]
    weekdays:
      "5": [{from: "09:00", to: "15:00"}]
    shortDayReduction: PT4H30M
  years:
    - year: 2026
      holidays: [2026-01-01, 2026-04-03, 2026-04-06, 2026-05-01, 2026-05-14, 2026-05-25, 2026-12-25]
      shortDays: [2026-12-24, 2026-12-31]
    - year: 2027
      provisional: true
      holidays: [2027-01-01, 2027-03-08, 2027-03-26, 2027-03-29, 2027-05-06, 2027-05-17]
