"""Class lists in the layouts that systems export. The people in them are made up."""

MOODLE = (
    '\ufeff"First name","Last name","ID number","Email address",Groups\r\n'
    'One,Student,0012345,one@example.edu,"Group 1 (Mon)"\r\n'
    'Two,Student,B21T3001A,Two@example.edu,"Group 1 (Mon)"\r\n'
    "Three,Student,21e101,three@example.edu,\r\n"
)
CANVAS_GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (101)\r\n"
    ",,,,,Manual Posting\r\n"
    "    Points Possible,,,,,10.00\r\n"
    '"Student, One",16,9001,one@example.edu,Section A,\r\n'
    '"Student, Two",14,9002,two@example.edu,Section A,\r\n'
    '"Student, Test",99,,0a1b2c3d4e5f60718293a4b5c6d7e8f901234567,Section A,\r\n'
)
CANVAS_GROUPS = (
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\r\n"
    '"Student, One",16,9001,one@example.edu,Section A,Section 002: Lynx & Fox,55,\r\n'
    '"Student, Two",14,9002,two@example.edu,Section A,,,\r\n'
)
GITHUB_CLASSROOM = (
    '"identifier","github_username","github_id","name","group_name"\n'
    '"one@example.edu","octo-one","501","Student One","Red"\n'
    '"two@example.edu","","","",""\n'
)
JAPANESE = "学籍番号,氏名,班\r\n20260001,学生 髙,ハート・チーム\r\n20260002,学生 ①,ハート・チーム\r\n".encode("cp932")
LOOKALIKES = "account,name\r\nab123,Student One\r\nabl23,Student Two\r\nam45,Student Three\r\narn45,Student Four\r\n"
